from rest_framework import serializers

from collolab.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "label", "state", "share", "stage", "error", "result_url", "created"]
        read_only_fields = fields
