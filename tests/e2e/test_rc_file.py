"""init --install and --uninstall."""

import pytest


@pytest.mark.parametrize("content", [None, b"", b"a=1\n", b"no newline", b"caf\xe9\r\n\n\n"])
def test_uninstall_returns_the_file_byte_for_byte(box, content):
    rc = box.home / ".bashrc"
    if content is not None:
        box.write(rc, content, mode=0o640)
    box.cudaenv("init", "bash", "--install")
    installed = rc.read_bytes()
    box.cudaenv("init", "bash", "--install")
    assert rc.read_bytes() == installed and installed.startswith(content or b"")
    assert installed.count(b"init bash") == 1
    box.cudaenv("init", "bash", "--uninstall")
    if content is None:
        assert not rc.exists()
    else:
        assert (rc.read_bytes(), rc.stat().st_mode & 0o777) == (content, 0o640)


def test_a_linked_rc_file_stays_a_link_and_later_lines_stay(box):
    real = box.write("dotfiles/zshrc", "first\n")
    (box.home / ".zshrc").symlink_to("dotfiles/zshrc")
    box.cudaenv("init", "--install", env={"SHELL": "/bin/zsh"})
    assert "init zsh" in real.read_text()
    real.write_text(real.read_text() + "last\n")
    box.cudaenv("init", "zsh", "--uninstall")
    assert (box.home / ".zshrc").is_symlink() and real.read_text() == "first\nlast\n"


def test_a_block_with_no_end_is_left_alone(box):
    rc = box.write(".bashrc", "# >>> cudaenv >>>\nmine\n")
    for flag in ("--install", "--uninstall"):
        box.cudaenv("init", "bash", flag, status=1)
    assert rc.read_text() == "# >>> cudaenv >>>\nmine\n"
