<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="9"
	failures="2"
	disabled="1"
	skipped="2"
	hostname=""
	time="0"
	timestamp="2026-12-25T11:50:03"
	>
	<testcase name="Ring.PushPop" classname="Ring.PushPop" time="0.0306252" status="run">
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Ring.PushPop
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Ring
[ RUN      ] Ring.PushPop
[       OK ] Ring.PushPop (0 ms)
[----------] 1 test from Ring (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
	<testcase name="Ring.PeekLast" classname="Ring.PeekLast" time="0.281441" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Ring.PeekLast
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Ring
[ RUN      ] Ring.PeekLast
=================================================================
==6096==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6030000014f4 at pc 0x555555563b37 bp 0x7fffffffe0e0 sp 0x7fffffffe0d8
READ of size 4 at 0x6030000014f4 thread T0
    #0 0x555555563b36 in ring_peek(int const*, int) /src/ring/ring_test.cpp:9
    #1 0x5555555643b0 in Ring_PeekLast_Test::TestBody() /src/ring/ring_test.cpp:17
    #2 0x5555555a3216 in void testing::internal::HandleExceptionsInMethodIfSupported&lt;testing::Test, void&gt;(testing::Test*, void (testing::Test::*)(), char const*) (/src/ring/asan/ring_test+0x4f216)
    #3 0x555555593d4d in testing::Test::Run() (/src/ring/asan/ring_test+0x3fd4d)
    #4 0x555555593f04 in testing::TestInfo::Run() (/src/ring/asan/ring_test+0x3ff04)
    #5 0x5555555944a8 in testing::TestSuite::Run() (/src/ring/asan/ring_test+0x404a8)
    #6 0x55555559984e in testing::internal::UnitTestImpl::RunAllTests() (/src/ring/asan/ring_test+0x4584e)
    #7 0x5555555a3786 in bool testing::internal::HandleExceptionsInMethodIfSupported&lt;testing::internal::UnitTestImpl, bool&gt;(testing::internal::UnitTestImpl*, bool (testing::internal::UnitTestImpl::*)(), char const*) (/src/ring/asan/ring_test+0x4f786)
    #8 0x555555593fc0 in testing::UnitTest::Run() (/src/ring/asan/ring_test+0x3ffc0)
    #9 0x55555556356f in main (/src/ring/asan/ring_test+0xf56f)
    #10 0x7ffff7645249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58
    #11 0x7ffff7645304 in __libc_start_main_impl ../csu/libc-start.c:360
    #12 0x5555555639c0 in _start (/src/ring/asan/ring_test+0xf9c0)

0x6030000014f4 is located 0 bytes to the right of 20-byte region [0x6030000014e0,0x6030000014f4)
allocated by thread T0 here:
    #0 0x7ffff78b9628 in operator new[](unsigned long) ../../../../src/libsanitizer/asan/asan_new_delete.cpp:98
    #1 0x555555564338 in Ring_PeekLast_Test::TestBody() /src/ring/ring_test.cpp:17
    #2 0x5555555a3216 in void testing::internal::HandleExceptionsInMethodIfSupported&lt;testing::Test, void&gt;(testing::Test*, void (testing::Test::*)(), char const*) (/src/ring/asan/ring_test+0x4f216)

SUMMARY: AddressSanitizer: heap-buffer-overflow /src/ring/ring_test.cpp:9 in ring_peek(int const*, int)
Shadow bytes around the buggy address:
  0x0c067fff8240: fa fa fd fd fd fd fa fa fd fd fd fd fa fa fd fd
  0x0c067fff8250: fd fd fa fa fd fd fd fd fa fa fd fd fd fd fa fa
  0x0c067fff8260: fd fd fd fd fa fa fd fd fd fd fa fa fd fd fd fd
  0x0c067fff8270: fa fa fd fd fd fd fa fa fd fd fd fa fa fa fd fd
  0x0c067fff8280: fd fd fa fa fd fd fd fd fa fa fd fd fd fd fa fa
=&gt;0x0c067fff8290: fd fd fd fa fa fa fd fd fd fd fa fa 00 00[04]fa
  0x0c067fff82a0: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
  0x0c067fff82b0: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
  0x0c067fff82c0: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
  0x0c067fff82d0: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
  0x0c067fff82e0: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
Shadow byte legend (one shadow byte represents 8 application bytes):
  Addressable:           00
  Partially addressable: 01 02 03 04 05 06 07 
  Heap left redzone:       fa
  Freed heap region:       fd
  Stack left redzone:      f1
  Stack mid redzone:       f2
  Stack right redzone:     f3
  Stack after return:      f5
  Stack use after scope:   f8
  Global redzone:          f9
  Global init order:       f6
  Poisoned by user:        f7
  Container overflow:      fc
  Array cookie:            ac
  Intra object redzone:    bb
  ASan internal:           fe
  Left alloca redzone:     ca
  Right alloca redzone:    cb
==6096==ABORTING
</system-out>
	</testcase>
	<testcase name="Ring.PeekAfterWrap" classname="Ring.PeekAfterWrap" time="0.181579" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Ring.PeekAfterWrap
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Ring
[ RUN      ] Ring.PeekAfterWrap
=================================================================
==6098==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6040000006f4 at pc 0x555555563b37 bp 0x7fffffffe0e0 sp 0x7fffffffe0d8
READ of size 4 at 0x6040000006f4 thread T0
    #0 0x555555563b36 in ring_peek(int const*, int) /src/ring/ring_test.cpp:9
    #1 0x555555564730 in Ring_PeekAfterWrap_Test::TestBody() /src/ring/ring_test.cpp:18
    #2 0x5555555a3216 in void testing::internal::HandleExceptionsInMethodIfSupported&lt;testing::Test, void&gt;(testing::Test*, void (testing::Test::*)(), char const*) (/src/ring/asan/ring_test+0x4f216)
    #3 0x555555593d4d in testing::Test::Run() (/src/ring/asan/ring_test+0x3fd4d)
    #4 0x555555593f04 in testing::TestInfo::Run() (/src/ring/asan/ring_test+0x3ff04)
    #5 0x5555555944a8 in testing::TestSuite::Run() (/src/ring/asan/ring_test+0x404a8)
    #6 0x55555559984e in testing::internal::UnitTestImpl::RunAllTests() (/src/ring/asan/ring_test+0x4584e)
    #7 0x5555555a3786 in bool testing::internal::HandleExceptionsInMethodIfSupported&lt;testing::internal::UnitTestImpl, bool&gt;(testing::internal::UnitTestImpl*, bool (testing::internal::UnitTestImpl::*)(), char const*) (/src/ring/asan/ring_test+0x4f786)
    #8 0x555555593fc0 in testing::UnitTest::Run() (/src/ring/asan/ring_test+0x3ffc0)
    #9 0x55555556356f in main (/src/ring/asan/ring_test+0xf56f)
    #10 0x7ffff7645249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58
    #11 0x7ffff7645304 in __libc_start_main_impl ../csu/libc-start.c:360
    #12 0x5555555639c0 in _start (/src/ring/asan/ring_test+0xf9c0)

0x6040000006f4 is located 0 bytes to the right of 36-byte region [0x6040000006d0,0x6040000006f4)
allocated by thread T0 here:
    #0 0x7ffff78b9628 in operator new[](unsigned long) ../../../../src/libsanitizer/asan/asan_new_delete.cpp:98
    #1 0x5555555646b8 in Ring_PeekAfterWrap_Test::TestBody() /src/ring/ring_test.cpp:18
    #2 0x5555555a3216 in void testing::internal::HandleExceptionsInMethodIfSupported&lt;testing::Test, void&gt;(testing::Test*, void (testing::Test::*)(), char const*) (/src/ring/asan/ring_test+0x4f216)

SUMMARY: AddressSanitizer: heap-buffer-overflow /src/ring/ring_test.cpp:9 in ring_peek(int const*, int)
Shadow bytes around the buggy address:
  0x0c087fff8080: fa fa fd fd fd fd fd fd fa fa fd fd fd fd fd fd
  0x0c087fff8090: fa fa fd fd fd fd fd fd fa fa fd fd fd fd fd fd
  0x0c087fff80a0: fa fa fd fd fd fd fd fd fa fa fd fd fd fd fd fd
  0x0c087fff80b0: fa fa fd fd fd fd fd fd fa fa fd fd fd fd fd fa
  0x0c087fff80c0: fa fa fd fd fd fd fd fa fa fa fd fd fd fd fd fa
=&gt;0x0c087fff80d0: fa fa fd fd fd fd fd fd fa fa 00 00 00 00[04]fa
  0x0c087fff80e0: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
  0x0c087fff80f0: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
  0x0c087fff8100: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
  0x0c087fff8110: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
  0x0c087fff8120: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
Shadow byte legend (one shadow byte represents 8 application bytes):
  Addressable:           00
  Partially addressable: 01 02 03 04 05 06 07 
  Heap left redzone:       fa
  Freed heap region:       fd
  Stack left redzone:      f1
  Stack mid redzone:       f2
  Stack right redzone:     f3
  Stack after return:      f5
  Stack use after scope:   f8
  Global redzone:          f9
  Global init order:       f6
  Poisoned by user:        f7
  Container overflow:      fc
  Array cookie:            ac
  Intra object redzone:    bb
  ASan internal:           fe
  Left alloca redzone:     ca
  Right alloca redzone:    cb
==6098==ABORTING
</system-out>
	</testcase>
	<testcase name="Ring.Checksum" classname="Ring.Checksum" time="0.366784" status="run">
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Ring.Checksum
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Ring
[ RUN      ] Ring.Checksum
[       OK ] Ring.Checksum (345 ms)
[----------] 1 test from Ring (345 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (345 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
	<testcase name="Ring.FillLarge" classname="Ring.FillLarge" time="0.0160921" status="notrun">
		<skipped message="SKIP_REGULAR_EXPRESSION_MATCHED"/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Ring.FillLarge
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Ring
[ RUN      ] Ring.FillLarge
/src/ring/ring_test.cpp:20: Skipped
too slow under a sanitizer
[  SKIPPED ] Ring.FillLarge (0 ms)
[----------] 1 test from Ring (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 0 tests.
[  SKIPPED ] 1 test, listed below:
[  SKIPPED ] Ring.FillLarge
</system-out>
	</testcase>
	<testcase name="Chunk.Bytes" classname="Chunk.Bytes" time="0.015464" status="run">
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Chunk.Bytes
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Chunk
[ RUN      ] Chunk.Bytes
[       OK ] Chunk.Bytes (0 ms)
[----------] 1 test from Chunk (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
	<testcase name="Worker.Completions" classname="Worker.Completions" time="0.0157307" status="run">
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Worker.Completions
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Worker
[ RUN      ] Worker.Completions
[       OK ] Worker.Completions (0 ms)
[----------] 1 test from Worker (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
	<testcase name="Worker.PeerCopy" classname="Worker.PeerCopy" time="0.0143888" status="notrun">
		<skipped message="SKIP_REGULAR_EXPRESSION_MATCHED"/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Worker.PeerCopy
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Worker
[ RUN      ] Worker.PeerCopy
/src/ring/ring_test.cpp:23: Skipped
needs 2 GPUs, found 0
[  SKIPPED ] Worker.PeerCopy (0 ms)
[----------] 1 test from Worker (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 0 tests.
[  SKIPPED ] 1 test, listed below:
[  SKIPPED ] Worker.PeerCopy
</system-out>
	</testcase>
	<testcase name="Worker.Reconnect" classname="Worker.Reconnect" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
</testsuite>
