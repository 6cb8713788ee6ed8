"""The reader of CNN and Daily Mail stories."""

import tarfile

from gazenlp.corpora.sources import CorpusFiles
from lib.data.news import read_articles


def test_stories_lose_their_dateline_and_highlights(write, tmp_path):
    story = write("1.story", "PARIS (CNN) -- It rained.\n\nIt stopped.\n\n@highlight\n\nRain")
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.add(story, arcname="cnn/stories/1.story")
    (article,) = read_articles(CorpusFiles([tmp_path / "a.tgz"], "stories", "utf-8"))
    assert [paragraph.strip() for paragraph in article] == ["It rained.", "It stopped."]


def test_real_stories(real):
    corpus_files = CorpusFiles(
        [real("news/cnn_dailymail/stories_sample.tar.gz")], "stories", "utf-8"
    )
    articles = list(read_articles(corpus_files))
    assert len(articles) > 10
    assert not any("@highlight" in article for article in articles)
