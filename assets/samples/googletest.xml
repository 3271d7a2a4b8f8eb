<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="8" failures="0" disabled="1" errors="0" time="0.218" timestamp="2026-12-25T11:50:09.883" name="AllTests">
  <testsuite name="Ring" tests="4" failures="0" disabled="0" skipped="1" errors="0" time="0.042" timestamp="2026-12-25T11:50:09.909">
    <testcase name="PushPop" file="/src/ring/ring_test.cpp" line="16" status="run" result="completed" time="0.013" timestamp="2026-12-25T11:50:09.910" classname="Ring" />
    <testcase name="PeekLast" file="/src/ring/ring_test.cpp" line="17" status="run" result="completed" time="0.002" timestamp="2026-12-25T11:50:09.926" classname="Ring" />
    <testcase name="PeekAfterWrap" file="/src/ring/ring_test.cpp" line="18" status="run" result="completed" time="0.001" timestamp="2026-12-25T11:50:09.929" classname="Ring" />
    <testcase name="FillLarge" file="/src/ring/ring_test.cpp" line="20" status="run" result="skipped" time="0.017" timestamp="2026-12-25T11:50:09.932" classname="Ring">
      <skipped message="/src/ring/ring_test.cpp:20&#x0A;too slow under a sanitizer"><![CDATA[/src/ring/ring_test.cpp:20
too slow under a sanitizer]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="Chunk" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0.001" timestamp="2026-12-25T11:50:09.953">
    <testcase name="Bytes" file="/src/ring/ring_test.cpp" line="21" status="run" result="completed" time="0.001" timestamp="2026-12-25T11:50:09.953" classname="Chunk" />
  </testsuite>
  <testsuite name="Worker" tests="3" failures="0" disabled="1" skipped="1" errors="0" time="0.142" timestamp="2026-12-25T11:50:09.955">
    <testcase name="Completions" file="/src/ring/ring_test.cpp" line="22" status="run" result="completed" time="0.131" timestamp="2026-12-25T11:50:09.955" classname="Worker" />
    <testcase name="PeerCopy" file="/src/ring/ring_test.cpp" line="23" status="run" result="skipped" time="0.007" timestamp="2026-12-25T11:50:10.088" classname="Worker">
      <skipped message="/src/ring/ring_test.cpp:23&#x0A;needs 2 GPUs, found 0"><![CDATA[/src/ring/ring_test.cpp:23
needs 2 GPUs, found 0]]></skipped>
    </testcase>
    <testcase name="DISABLED_Reconnect" file="/src/ring/ring_test.cpp" line="24" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Worker" />
  </testsuite>
</testsuites>
