# Reads the events of go test -json as one array. Prints each package's result and
# the output of failed tests, then fails if a test skipped without the accepted reason.
(map(select(.Test)) | group_by([.Package, .Test]) | map({
  name: "\(.[0].Package) \(.[0].Test)",
  result: (map(.Action | select(IN("pass", "fail", "skip"))) | last // "fail"),
  output: (map(.Output // empty) | add)
})) as $tests
| ($tests | map(select(.result == "skip"))) as $skipped
| ($skipped | map(select(.output | contains(": real data is absent") | not))) as $wrongly
| ($tests[] | select(.result == "fail") | .output),
  (.[] | select(.Test | not) | .Output // empty | select(test("^(PASS|\\?)") | not)),
  "\($tests | map(select(.result == "pass")) | length) tests passed, \($skipped | length) skipped\n",
  ($wrongly | select(length > 0) | map("may not skip: \(.name)\n\(.output)") | add | halt_error(1))
