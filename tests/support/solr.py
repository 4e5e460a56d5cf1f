"""Solr over HTTP, from Maven Central, with one core."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import httpx

from tests.support.maven import JAVA, class_path
from tests.support.ports import HOST, free_port
from tests.support.server_process import ServerProcess, answers

SUGGESTERS = ("freetext", "fst", "wfst", "fuzzy", "infix")


class Solr(ServerProcess):
    """`url` is the core's. Solr writes a line to `request_log` for each request, unless told."""

    def __init__(
        self,
        directory: Path | str,
        core: str = "products",
        *,
        log_requests: bool = True,
        heap_mb: int = 512,
    ) -> None:
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}/solr/{core}"
        project = JAVA / "solr"
        options = [
            f"-Xmx{heap_mb}m",
            "-XX:+UseParallelGC",
            f"-Dlog4j2.configurationFile={project / 'log4j2.xml'}",
            f"-Dsolr.log.level={'info' if log_requests else 'warn'}",
        ]
        command = ["java", *options, "-cp", class_path(project), "RunSolr", "home", self.port]
        super().__init__(directory, command, self._answers)
        self.request_log = self.directory / "solr.log"
        self._http = httpx.Client(base_url=self.url, timeout=300, trust_env=False)
        home = self.directory / "home"
        shutil.copytree(project / "conf", home / core / "conf", dirs_exist_ok=True)
        (home / "solr.xml").write_text("<solr/>")
        (home / core / "core.properties").write_text(f"name={core}\n")

    def _answers(self) -> bool:
        # Not a search, which would leave a line in the request log.
        return answers(f"{self.url}/schema/name")

    def index(self, titles: Iterable[str | tuple[str, int]]) -> None:
        """Makes these the documents: titles, or titles with weights for all but FreeText."""
        weighted = ((title, 1) if isinstance(title, str) else title for title in titles)
        documents = [
            {"id": number, "title": title, "weight": weight}
            for number, (title, weight) in enumerate(weighted)
        ]
        self._http.post("/update", json={"delete": {"query": "*:*"}}).raise_for_status()
        self._http.post("/update?commit=true", json=documents).raise_for_status()

    def select(self, query: str, **parameters: object) -> dict:
        answer = self._http.get("/select", params={"q": query, **parameters})
        return answer.raise_for_status().json()["response"]

    def build(self, suggester: str) -> None:
        """Builds one of SUGGESTERS from the documents of the moment."""
        parameters = {"suggest.dictionary": suggester, "suggest.build": "true"}
        self._http.get("/suggest", params=parameters).raise_for_status()

    def suggest(self, suggester: str, text: str) -> list[str]:
        answer = self._http.get("/suggest", params={"suggest.dictionary": suggester, "q": text})
        (found,) = answer.raise_for_status().json()["suggest"][suggester].values()
        return [suggestion["term"] for suggestion in found["suggestions"]]
