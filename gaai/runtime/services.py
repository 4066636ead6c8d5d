"""A lesson's side of the services."""

from gaai.runtime.job import Job
from gaai.runtime.session import current


def connect(job: Job) -> None:
    """Make the services known to the lesson, before any of its code runs."""
    current.services = job.services


def service(name: str) -> str:
    """Return the base URL of a service."""
    return current.services[name]
