"""What can be exported, and in which formats."""

from enum import StrEnum


class Subject(StrEnum):
    READINGS = "readings"
    CYCLES = "cycles"
    DECISIONS = "decisions"
    ALARMS = "alarms"


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    PARQUET = "parquet"


CONTENT_TYPES = {
    Format.CSV: "text/csv; charset=utf-8",
    Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    Format.PARQUET: "application/vnd.apache.parquet",
}
