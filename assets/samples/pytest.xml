<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="4" failures="3" skipped="4" tests="16" time="0.370" timestamp="2026-12-25T12:58:06.366808+00:00" hostname="ci"><testcase classname="" name="tests.test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/src/sample/tests/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/python/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_broken.py:1: in &lt;module&gt;
    import absent_module
E   ModuleNotFoundError: No module named 'absent_module'</error></testcase><testcase classname="" name="tests.test_module_skip" time="0.000"><skipped message="collection skipped">('/src/sample/tests/test_module_skip.py', 3, 'Skipped: no CUDA toolkit')</skipped></testcase><testcase classname="tests.test_every_outcome" name="test_passes" time="0.202"><properties><property name="latency_us" value="2.5" /></properties></testcase><testcase classname="tests.test_every_outcome" name="test_fails" time="0.001"><failure message="AssertionError: assert 3 == 4&#10; +  where 3 = len('abc')">def test_fails() -&gt; None:
        print("sent 3 of 4")
&gt;       assert len("abc") == 4
E       AssertionError: assert 3 == 4
E        +  where 3 = len('abc')

tests/test_every_outcome.py:32: AssertionError</failure></testcase><testcase classname="tests.test_every_outcome" name="test_setup_error" time="0.000"><error message="failed on setup with &quot;RuntimeError: no device&quot;">@pytest.fixture
    def bad_start() -&gt; None:
&gt;       raise RuntimeError("no device")
E       RuntimeError: no device

tests/test_every_outcome.py:16: RuntimeError</error></testcase><testcase classname="tests.test_every_outcome" name="test_teardown_error" time="0.001"><error message="failed on teardown with &quot;OSError: still mapped&quot;">@pytest.fixture
    def bad_end() -&gt; Iterator[None]:
        yield
&gt;       raise OSError("still mapped")
E       OSError: still mapped

tests/test_every_outcome.py:22: OSError</error></testcase><testcase classname="tests.test_every_outcome" name="test_fails_twice" time="0.000"><failure message="ValueError: first">bad_end = None

    def test_fails_twice(bad_end: None) -&gt; None:
&gt;       raise ValueError("first")
E       ValueError: first

tests/test_every_outcome.py:42: ValueError</failure></testcase><testcase classname="tests.test_every_outcome" name="test_fails_twice" time="0.000"><error message="failed on teardown with &quot;OSError: still mapped&quot;">@pytest.fixture
    def bad_end() -&gt; Iterator[None]:
        yield
&gt;       raise OSError("still mapped")
E       OSError: still mapped

tests/test_every_outcome.py:22: OSError</error></testcase><testcase classname="tests.test_every_outcome" name="test_skipped" time="0.004"><skipped type="pytest.skip" message="needs eight GPUs that are all joined by NVLink (this machine has two of them)">/src/sample/tests/test_every_outcome.py:45: needs eight GPUs that are all joined by NVLink (this machine has two of them)</skipped></testcase><testcase classname="tests.test_every_outcome" name="test_skipped_silently" time="0.000"><skipped type="pytest.skip" message="Skipped">/src/sample/tests/test_every_outcome.py:50: Skipped</skipped></testcase><testcase classname="tests.test_every_outcome" name="test_xfail" time="0.000"><skipped type="pytest.xfail" message="rounds down" /></testcase><testcase classname="tests.test_every_outcome" name="test_xpass" time="0.000" /><testcase classname="tests.test_every_outcome" name="test_flaky" time="0.000" /><testcase classname="tests.test_every_outcome" name="test_flaky" time="0.000" /><testcase classname="tests.test_every_outcome.TestNames" name="test_text[a.b::c]" time="0.000" /><testcase classname="tests.test_every_outcome.TestNames" name="test_text[x PASSED y]" time="0.000" /><testcase classname="tests.test_every_outcome.TestNames" name="test_text[p/q[0] - z]" time="0.001"><failure message="AssertionError: assert '/' not in 'p/q[0] - z'&#10;  &#10;  '/' is contained here:&#10;    p/q[0] - z&#10;  ?  +">self = &lt;test_every_outcome.TestNames object at 0x7f086b9872d0&gt;
text = 'p/q[0] - z'

    @pytest.mark.parametrize("text", ["a.b::c", "x PASSED y", "p/q[0] - z"])
    def test_text(self, text: str) -&gt; None:
&gt;       assert "/" not in text
E       AssertionError: assert '/' not in 'p/q[0] - z'
E         
E         '/' is contained here:
E           p/q[0] - z
E         ?  +

tests/test_every_outcome.py:71: AssertionError</failure></testcase></testsuite></testsuites>