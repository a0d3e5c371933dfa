"""Runs the web server on a thread of its own."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from unrender.serve.guard import own_page_only
from unrender.serve.jobs import Jobs
from unrender.serve.listener import Listener
from unrender.serve.routes import application
from unrender.serve.workbench import Workbench


@contextmanager
def serving(workbench: Workbench, listener: Listener, max_upload_mib: int) -> Iterator[Jobs]:
    """The page is up within the block, which must `work` on the jobs."""
    jobs = Jobs()
    app = application(workbench, jobs, own_page_only(listener.host, listener.loopback), max_upload_mib)
    runner = web.AppRunner(app, access_log=None, auto_decompress=False, handler_cancellation=True, shutdown_timeout=0.1)
    loop = asyncio.new_event_loop()
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.SockSite(runner, listener.socket).start())
    thread = threading.Thread(target=loop.run_forever, name="web server", daemon=True)
    thread.start()
    try:
        yield jobs
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
        jobs.stop()
