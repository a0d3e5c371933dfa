"""Learning from a folder of unlabelled inputs. `jobs.py` hands out the work, and is the place to start reading."""
