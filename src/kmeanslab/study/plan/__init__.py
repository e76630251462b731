"""The jobs that a config asks for, and what each one's result depends on."""

from kmeanslab.study.plan.stamps import Plan

__all__ = ["Plan"]
