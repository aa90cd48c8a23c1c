import os

# JAX reads these once, whichever test starts it.
os.environ["JAX_NUM_CPU_DEVICES"] = "4"
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
