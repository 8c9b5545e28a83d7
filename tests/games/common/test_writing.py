import os
import stat
from concurrent.futures import ThreadPoolExecutor

from duel_env.common.writing import write_file


def test_writing_goes_through_a_link_and_keeps_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to("real")
    write_file(link, "new")
    assert link.is_symlink() and (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (
        "new",
        0o640,
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "real"]


def test_a_pipe_is_written_to_and_stays(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as reader:
        reading = reader.submit(pipe.read_text)
        write_file(pipe, "text")
    assert reading.result() == "text" and pipe.is_fifo()
