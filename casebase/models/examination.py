from django.db import models

from casebase.models.publication import Subject
from stoveops.plant.models import Battery


class Examination(models.Model):
    """The last search of a large case base for flaws. It can always be made again."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="+", db_index=False)
    subject = models.CharField(max_length=12, choices=Subject)
    version = models.BigIntegerField(help_text="Of the case base.")
    asked_at = models.DateTimeField()
    flaws = models.JSONField(null=True, help_text="Null until the search has ended.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["battery", "subject"], name="one_examination_a_subject")
        ]

    def __str__(self) -> str:
        return f"Examination of {self.battery}"
