"""Curation. Every change made here is previewed, and then published as one."""

from casebase.admin import cases, records, settings  # noqa: F401  (each registers its models)
