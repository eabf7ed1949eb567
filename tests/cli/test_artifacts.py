from analytics_agent import runtime


async def test_artifacts_are_listed_and_exported_with_text_kept_as_text(
    session, folder, cli, tmp_path
):
    query = await session.query("SELECT '=1+1' AS note, -2.5 AS amount", max_rows=0)
    written = await runtime.execute_python(session, "open('a.csv', 'w').write('x\\n=2+2\\n')")
    table_id, (file_id,) = query.result_artifact_id, written.artifact_ids

    listing = cli("artifacts", folder).stdout
    assert table_id in listing and file_id in listing
    assert cli("artifacts", folder, file_id).stdout == "x\n'=2+2\n"
    assert cli("artifacts", folder, file_id, "--original").stdout == "x\n=2+2\n"
    cli("artifacts", folder, table_id, "-o", tmp_path, check=True)
    assert (tmp_path / "result.csv").read_text() == "\ufeffnote,amount\n'=1+1,-2.5\n"
    assert "File exists" in cli("artifacts", folder, table_id, "-o", tmp_path).stderr
