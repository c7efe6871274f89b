from django.core.files import File

from collocations import services


def add_corpus(project, path, name, options=None):
    """Upload a file, and import it."""
    with path.open("rb") as stream:
        corpus = services.upload_corpus(project, [File(stream, path.name)], name)
    return services.start_import(corpus, options or corpus.read_options)
