"""Fine-tunes the stock recogniser with CTC, on one thread. A checkpoint that exists is resumed."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from unrender.languages.diagram.reading.ocr.pixels import STRETCH, as_input
from unrender.languages.diagram.reading.ocr.recogniser import stock_path
from unrender.models.diagram.reader.alphabet import targets
from unrender.models.diagram.reader.fonts import Fonts
from unrender.models.diagram.reader.lines import Line, Lines
from unrender.models.diagram.reader.module import HEIGHT, STRIDE, Logits, Recogniser, from_stock

_BATCH, _BATCHES_IN_POOL = 24, 12
_MIN_WIDTH, _MAX_WIDTH = 4 * STRIDE, 48 * STRIDE
_RELATIVE_RATE, _NEW_RATE, _WARM_UP_STEPS = 1.7e-3, 1.5e-3, 100
"""A stock weight's rate is relative to the size of the weights around it."""
_SAVE_EVERY = 200


class _RowScale(nn.Module):
    """The stock file has batch norm folded in, so its rows differ in size a hundredfold. Adam sees them all as 1."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.scale = weight.detach().square().mean(list(range(1, weight.dim())), keepdim=True).sqrt() + 1e-6

    def forward(self, unit: Tensor) -> Tensor:
        return unit * self.scale

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.scale


def batches(lines: Lines, rng: Random) -> Iterator[tuple[Tensor, list[Line]]]:
    """Lines of about one width go together, so that little time is spent on padding."""
    while True:
        pool = [lines.sample() for _ in range(_BATCH * _BATCHES_IN_POOL)]
        widths = [HEIGHT * STRETCH * rng.uniform(0.8, 1.15) * line.greys.shape[1] / len(line.greys) for line in pool]
        groups = np.argsort(widths).reshape(-1, _BATCH).tolist()
        rng.shuffle(groups)
        for group in groups:
            width = int(np.clip(2 * STRIDE * round(widths[group[-_BATCH // 3]] / (2 * STRIDE)), _MIN_WIDTH, _MAX_WIDTH))
            pixels = np.ones((_BATCH, 1, HEIGHT, width), np.float32)
            for row, index in zip(pixels, group, strict=True):
                own = int(np.clip(widths[index], 4, width))
                left = rng.randint(0, width - own)
                row[0, :, left : left + own] = as_input(pool[index].greys, HEIGHT, own)
            yield torch.from_numpy(pixels), [pool[index] for index in group]


def losses(logits: Logits, lines: list[Line]) -> Tensor:
    """CTC's loss for a line, in the main row and in the raised one."""
    main = logits.main.log_softmax(2)
    levels = [main[..., 1:] + functional.logsigmoid(sign * logits.lowered) for sign in (-1, 1)]
    rows = torch.cat([main[..., :1], *levels], 2), logits.raised.log_softmax(2)
    wanted = zip(*(targets(line.glyphs) for line in lines), strict=True)
    return torch.stack([_ctc(row, classes) for row, classes in zip(rows, wanted, strict=True)])


def _ctc(log_probabilities: Tensor, wanted: tuple[list[int], ...]) -> Tensor:
    count, steps, _ = log_probabilities.shape
    classes = torch.tensor([index for line in wanted for index in line], dtype=torch.long)
    lengths = torch.full((count,), steps), torch.tensor(list(map(len, wanted)))
    by_step = log_probabilities.transpose(0, 1)
    return functional.ctc_loss(by_step, classes, *lengths, reduction="sum", zero_infinity=True) / count


def _optimiser(module: Recogniser) -> torch.optim.Adam:
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Conv2d | nn.Linear) and layer.weight.requires_grad and not module.is_new(f"{name}."):
            parametrize.register_parametrization(layer, "weight", _RowScale(layer.weight))
    groups = [
        {"params": [values], "lr": _NEW_RATE if module.is_new(name) else _RELATIVE_RATE * _size(values)}
        for name, values in module.named_parameters()
        if values.requires_grad
    ]
    return torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)


def _size(values: Tensor) -> float:
    return float(values.detach().square().mean().sqrt().clamp(0.05, 1))


def _plain_weights(module: Recogniser) -> dict[str, Tensor]:
    """The weights as a module without row scales names them."""
    names = (name.replace("parametrizations.", "").removesuffix(".original") for name in module.state_dict())
    return {
        name: getattr(module.get_submodule(name.rpartition(".")[0]), name.rpartition(".")[2]).data for name in names
    }


def train(module: Recogniser, lines: Lines, rng: Random, steps: int, checkpoint: Path) -> None:
    optimiser, done = _optimiser(module), 0
    rates = [group["lr"] for group in optimiser.param_groups]
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        module.load_state_dict(saved["module"])
        optimiser.load_state_dict(saved["optimiser"])
        rng.seed(done := saved["step"])
    recent = []
    for step, (pixels, batch) in zip(range(done + 1, steps + 1), batches(lines, rng), strict=False):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(step / _WARM_UP_STEPS, 1, (steps + 1 - step) / (0.7 * steps))
        loss = losses(module(pixels), batch)
        optimiser.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1)
        optimiser.step()
        recent.append(loss.detach())
        if step % _SAVE_EVERY == 0 or step == steps:
            state = {"module": module.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save({**state, "weights": _plain_weights(module)}, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
        if step % 50 == 0:
            main, raised = torch.stack(recent[-50:]).mean(0).tolist()
            print(f"step {step}: loss {main:.2f} main, {raised:.2f} raised; {time.process_time():.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--handwriting", type=Path, required=True, help="holds hdbpmn-train.zip and dhsd.zip")
    parser.add_argument("--fonts", type=Path, nargs="+", required=True, help="folders to search")
    parser.add_argument("--words", type=Path, required=True, help="a list of words, one on a line")
    parser.add_argument("--steps", type=int, default=11100)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    rng = Random(0)
    lines = Lines(options.handwriting, Fonts(options.fonts), options.words.read_text().split(), rng)
    module = from_stock(stock_path()).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    train(module, lines, rng, options.steps, options.checkpoint)


if __name__ == "__main__":
    main()
