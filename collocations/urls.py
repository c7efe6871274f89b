from django.urls import path

from collocations.views import exploring, making

app_name = "collocations"
urlpatterns = [
    path("corpus/", making.corpora, name="corpus"),
    path("corpus/<int:pk>/", making.corpus_detail, name="corpus_detail"),
    path("corpus/<int:pk>/delete/", making.delete_corpus, name="corpus_delete"),
    path("candidates/", exploring.newest, name="candidates"),
    path("candidates/new/", making.extract, name="extract"),
    path("candidates/upload/", making.upload_counts, name="upload_counts"),
    path("candidates/<int:pk>/", exploring.extraction, name="extraction"),
    path("candidates/<int:pk>/delete/", making.delete_extraction, name="extraction_delete"),
    path("word/", exploring.word, name="word"),
    path("compare/", exploring.compare, name="compare"),
    path("pair/", exploring.pair, name="pair"),
]
