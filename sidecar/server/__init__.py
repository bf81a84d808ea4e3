"""The Flask application, and the gunicorn master and workers that run it."""
