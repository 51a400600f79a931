import ctypes
import subprocess


def test_library():
    ctypes.CDLL("./lose.so").lose()


def test_program():
    subprocess.run(["./actor", "leak"], check=True)


def test_clean():
    pass
