from tests.support.paths import ROOT
from vapc.source import read_documents


def test_hooks_run_only_before_a_change_is_made_or_sent():
    """A hook with no `stages` also runs after each checkout."""
    [hooks] = (document.value for document in read_documents(ROOT / ".pre-commit-hooks.yaml"))
    assert hooks
    assert all(hook["stages"] and not any(stage.startswith("post-") for stage in hook["stages"]) for hook in hooks)
