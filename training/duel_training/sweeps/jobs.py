"""The units of a sweep. Each is plain data in and plain data out, so it can run anywhere."""

import hashlib
import traceback
from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

from pydantic import BaseModel, Field

from duel_agents.budget import Budget
from duel_agents.policies.global_state import isolated
from duel_env.common.errors import InputError
from duel_env.common.threads import limited_threads
from duel_training.sweeps.provenance import code_digest


class Failure(BaseModel, frozen=True):
    error: str
    details: str = ""


class Job(BaseModel, frozen=True):
    """`release` says what code is to do it, and keeps apart the results of any other."""

    answer: ClassVar[type[BaseModel]]
    release: str
    budget: Budget = Field(exclude=True)

    @property
    def file_name(self) -> str:
        """A hash of all that can change the result. The default budget adds nothing to it."""
        sizes = replace(self.budget, memory_mb=Budget.memory_mb, workers=None)
        identity = self.model_dump_json() + ("" if sizes == Budget() else repr(sizes))
        return f"{hashlib.sha256(identity.encode()).hexdigest()[:20]}.json"

    @abstractmethod
    def work(self) -> BaseModel: ...


def run_job(job: Job) -> BaseModel:
    """Do a job on one core. A failure comes back as text, which any machine can read."""
    with isolated(), limited_threads(1):
        try:
            if not job.release.startswith(code_digest()):
                raise InputError("this worker has another version of duel-env than the benchmark")
            return job.work()
        except (Exception, SystemExit) as error:
            return Failure(error=f"{type(error).__name__}: {error}", details=traceback.format_exc())
