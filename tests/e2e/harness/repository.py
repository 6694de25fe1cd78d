"""Real git repositories for tracks to build."""

import os

from .tools import require, run

GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "kernelfarm tests",
    "GIT_AUTHOR_EMAIL": "tests@kernelfarm.invalid",
    "GIT_COMMITTER_NAME": "kernelfarm tests",
    "GIT_COMMITTER_EMAIL": "tests@kernelfarm.invalid",
}


class Repository:
    """Its branch is `main`. `files` map a path to text or bytes, or to None to delete it."""

    def __init__(self, path):
        require("git")
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch", "main")

    def git(self, *args):
        return run("git", "-C", self.path, *args, env=os.environ | GIT_ENV).strip()

    def commit(self, files, message="Change files"):
        """Returns the new commit's id."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def patch(self, patch_id, files, base="main"):
        """Points the pull request at a new commit on top of `base`, and returns its id."""
        self.git("switch", "--quiet", "--detach", base)
        commit = self.commit(files, f"Patch {patch_id}")
        self.git("update-ref", f"refs/pull/{patch_id}/head", commit)
        self.git("switch", "--quiet", "main")
        return commit

    def track(self, **keys):
        """A track's configuration. It collects every `*.bin` unless told otherwise."""
        return {"repository": str(self.path), "branch": "main", "artifacts": ["**/*.bin"], **keys}
