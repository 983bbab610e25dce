"""Troubles that no device's or pool's state shows stay in status for as long as they last."""

from support.v1_pool import Pool


def warned(daemon, *wanted):
    """Wait until there is one warning for each of these words, and no other."""
    daemon.wait_status(lambda s: len(s["warnings"]) == len(wanted) and all(
        words in each["text"] for words, each in zip(wanted, s["warnings"])), f"warnings {wanted}")


def test_a_reload_is_warned_of_until_the_whole_file_is_in_effect(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.config.write_text("[minig]\n")
        daemon.command("reload")
        warned(daemon, "minig")
        assert "  the reload changed nothing" in daemon.command("status").stdout
        daemon.configure(pool, daemon={"socket": hashwarp.folder / "other.sock"})
        daemon.command("reload")
        warned(daemon, "restart")
        daemon.configure(pool)
        daemon.command("reload")
        warned(daemon)


def test_a_file_is_warned_of_until_it_is_written_or_no_longer_used(hashwarp):
    first, second = (hashwarp.folder / name / "shares" for name in ("first", "second"))
    with Pool() as pool:
        daemon = hashwarp.start(pool, daemon={"share_log": first})
        warned(daemon, str(first))
        daemon.configure(pool, daemon={"share_log": second})
        daemon.command("reload")
        warned(daemon, str(second))
        second.parent.mkdir()
        warned(daemon)
