import uuid
from functools import cached_property

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.formats import codebook as codebook_format


class Role(models.TextChoices):
    ANNOTATOR = "annotator", _("Annotator")
    RESEARCHER = "researcher", _("Researcher")
    ADMIN = "admin", _("Admin")


class Study(models.Model):
    NO_END = 2**63 - 1

    uid = models.UUIDField(default=uuid.uuid4)  # Names the study in its ledger, on any installation.
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)
    # Both mark rows that do not count yet; see `operations.staging`.
    is_staged = models.BooleanField(default=False, db_default=False)
    scenes_end = models.BigIntegerField(default=NO_END, db_default=NO_END)


class Member(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    user = models.ForeignKey("User", models.PROTECT, related_name="memberships")
    pseudonym = models.CharField(max_length=40)
    roles = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "user"], name="one_membership"),
            models.UniqueConstraint(fields=["study", "pseudonym"], name="one_pseudonym"),
        ]

    @property
    def is_admin(self) -> bool:
        return Role.ADMIN in self.roles

    @property
    def is_researcher(self) -> bool:
        return self.is_admin or Role.RESEARCHER in self.roles

    def acts_as(self, role: Role) -> bool:
        return self.is_researcher if role == Role.RESEARCHER else role in self.roles


class ImportedScenes(models.Manager["Scene"]):
    """Leaves out the scenes of an import that has not finished."""

    def get_queryset(self) -> "models.QuerySet[Scene]":
        return super().get_queryset().filter(id__lte=models.F("study__scenes_end"))


class Scene(models.Model):
    """Ids and metadata can give labels away, so pages and the API read scenes through the gate."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    key = models.TextField()
    text = models.TextField()
    text_hash = models.CharField(max_length=64)
    metadata = models.JSONField(default=dict)

    objects = ImportedScenes()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_scene_key")]


class MetadataField(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="metadata_fields")
    name = models.TextField()
    is_context = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_field_name")]


class Codebook(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="codebooks")
    version = models.PositiveIntegerField()
    document = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
    frozen_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["version"]
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="one_codebook_version")]

    @cached_property
    def content(self) -> codebook_format.Codebook:
        return codebook_format.parse_codebook(self.document, wording_required=False)

    def same_wording(self, other: "Codebook") -> frozenset[str]:
        """Keys of the features whose labels can be compared between the two versions."""
        theirs = {feature.fingerprint for feature in other.content.features}
        return frozenset(feature.key for feature in self.content.features if feature.fingerprint in theirs)
