"""gunicorn reads these settings when it starts in this directory. Its options override them."""

from joblib import cpu_count

bind = "127.0.0.1:8000"  # the service has no authentication, so it listens on loopback only
preload_app = True  # load the model once; the forked workers share its memory
workers = cpu_count()  # follows CPU affinity and a container's quota
threads = 4
control_socket_disable = True
