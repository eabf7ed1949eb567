import pytest

from tests.conftest import ToolFailure, changed, in_process

SPILL = "SELECT md5(n::text) AS code, n * price AS total FROM items, generate_series(1, 7000) n"


async def test_a_full_artifact_folder_is_pruned_of_all_that_no_evidence_cites(
    folder, own_settings, cli
):
    async with in_process(folder, changed(own_settings, max_artifacts_mb=1)) as host:
        cited = await host("query_data", sql=SPILL)
        await host(
            "register_evidence",
            classification="derived_fact",
            claim="Every item has totals.",
            execution_ids=[cited["execution_id"]],
        )
        spare = await host("query_data", sql=SPILL)
        with pytest.raises(ToolFailure, match=r"TOO_LARGE: .* `analytics-agent prune`"):
            for _ in range(5):
                await host("query_data", sql=SPILL)

        assert cli("prune", settings=own_settings).stdout.startswith("Removed 0 artifacts")
        assert cli("prune", "--older-than-days", 0, settings=own_settings).returncode == 0

        assert [path.name for path in own_settings.home.glob("artifacts/*")] == [
            cited["artifact_id"]
        ]
        with pytest.raises(ToolFailure, match=r"NOT_FOUND: .* was pruned"):
            await host("get_artifact", artifact_id=spare["artifact_id"])
        assert (await host("query_data", sql=SPILL))["artifact_id"]
