"""The parts of `deploy/with-backends`. They use only the standard library."""
