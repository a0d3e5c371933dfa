"""Where workers run. `backend.py` is the contract, which `serial.py` and the `ray` package implement."""
