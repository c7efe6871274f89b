from django.db.migrations.loader import MigrationLoader


def apps_before_the_renaming():
    """The models under the names by which the earlier migrations know them."""
    targets = [("evaluation", "0006_earlier_withdrawals"), *MigrationLoader(None).graph.leaf_nodes("survey")]
    return MigrationLoader(None).project_state(targets).apps
