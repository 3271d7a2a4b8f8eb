# A job that runs the tests, sends their results to a testledger server, and applies its gate.
# The token is no input, since inputs are not masked: it comes from TESTLEDGER_TOKEN.
spec:
  inputs:
    run:
      description: The tests' command, as a script for bash, or for sh where there is no bash.
    job:
      description: The job's name. A job of that name in your own file adds its image, rules or matrix.
      default: test
    stage:
      description: The job's stage.
      default: test
    url:
      description: The server's address. The default is TESTLEDGER_URL. Without either, the tests run by themselves.
      default: ""
    project:
      description: The project. The default is TESTLEDGER_PROJECT, or else the repository's name.
      default: ""
    labels:
      description: Labels as KEY=VALUE, divided by commas or lines. Name a matrix's variables here, as in gpu=$GPU.
      default: ""
    flags:
      description: Further flags of `testledger-ci run`, such as --excuse-flaky --timeout 3600. Quotes keep words together.
      default: ""
---
"$[[ inputs.job ]]":
  stage: $[[ inputs.stage ]]
  variables:
    # Its variables are the shell's to expand. GitLab expands those of the other inputs.
    TESTLEDGER_INPUT_RUN:
      value: $[[ inputs.run ]]
      expand: false
    TESTLEDGER_INPUT_URL: $[[ inputs.url ]]
    TESTLEDGER_INPUT_PROJECT: $[[ inputs.project ]]
    TESTLEDGER_INPUT_LABELS: $[[ inputs.labels ]]
    TESTLEDGER_INPUT_FLAGS: $[[ inputs.flags ]]
  script:
    # A copy of assets/action/run.sh.
    - |
      #!/bin/sh
      # Runs a job's tests under `testledger-ci run`, or by themselves if there is no server or no client.
      # A GitLab component can bring no file, so templates/run.yml holds a copy of this one. A test compares them.
      set -eu

      warn() {
          opening='warning: '
          [ -z "${GITHUB_ACTIONS:-}" ] || opening='::warning::'
          printf '%stestledger: %s\n' "$opening" "$1" >&2
      }

      refuse() {
          printf 'error: testledger: %s\n' "$1" >&2
          exit 2
      }

      has() {
          command -v "$1" >/dev/null 2>&1
      }

      # The job's shell becomes the tests, or the client before them, since a cancellation may signal no other process.
      exec_tests() {
          if has bash; then
              exec "$@" bash -e -o pipefail -c "$tests"
          fi
          exec "$@" sh -e -c "$tests"
      }

      go_on_alone() {
          warn "$1, so the tests run by themselves and nothing is sent"
          exec_tests env
      }

      # Into the runner's own temporary folder, which is outside the checkout.
      fetch_client() {
          folder=${RUNNER_TEMP:-${RUNNER_TEMP_PROJECT_DIR:-$(mktemp -d)}}/testledger-client
          rm -rf "$folder" && mkdir -p "$folder" || return 1
          address=${TESTLEDGER_URL%/}/client/install.sh
          if has curl; then
              curl -fsSLg --connect-timeout 10 --speed-time 15 --retry 1 --retry-max-time 30 \
                  ${TESTLEDGER_CA_FILE:+--cacert "$TESTLEDGER_CA_FILE"} -o "$folder/install.sh" "$address" || return 1
          else
              wget -q -T 15 -t 2 ${TESTLEDGER_CA_FILE:+"--ca-certificate=$TESTLEDGER_CA_FILE"} \
                  -O "$folder/install.sh" "$address" || return 1
          fi
          # A proxy or an older server may answer with a page.
          [ "$(head -n 1 "$folder/install.sh")" = '#!/bin/sh' ] || return 1
          sh "$folder/install.sh" "$TESTLEDGER_URL" "$folder" || return 1
          export PATH="$PATH:$folder"
      }

      tests=${TESTLEDGER_INPUT_RUN:-}
      [ -n "$(printf '%s' "$tests" | tr -d '[:space:]')" ] || refuse "the input run is empty: give it the tests' command"

      # A matrix's variable may be unset in some of its jobs, whose label is then left out.
      labels=$(printf '%s\n' "${TESTLEDGER_INPUT_LABELS:-}" | tr , '\n' | sed '/^[^=]*=[[:space:]]*$/d; /^[[:space:]]*$/d')
      set --
      while IFS= read -r label; do
          [ -z "$label" ] || set -- "$@" "--label=$label"
      done <<LABELS
      $labels
      LABELS

      # xargs reads quotes as a shell does, and expands nothing.
      words=--
      if [ -n "${TESTLEDGER_INPUT_FLAGS:-}" ]; then
          words=$(printf '%s\n--\n' "$TESTLEDGER_INPUT_FLAGS" | xargs printf '%s\n') || refuse "cannot read the input flags"
      fi
      while IFS= read -r word; do
          set -- "$@" "$word"
      done <<WORDS
      $words
      WORDS

      # An input that is empty leaves the job's own variable in force.
      TESTLEDGER_URL=$(printf '%s' "${TESTLEDGER_INPUT_URL:-${TESTLEDGER_URL:-}}" | tr -d '[:space:]')
      export TESTLEDGER_URL
      [ -z "${TESTLEDGER_INPUT_TOKEN:-}" ] || export TESTLEDGER_TOKEN="$TESTLEDGER_INPUT_TOKEN"
      [ -z "${TESTLEDGER_INPUT_PROJECT:-}" ] || export TESTLEDGER_PROJECT="$TESTLEDGER_INPUT_PROJECT"
      [ -z "${TESTLEDGER_INPUT_MATRIX_IGNORE:-}" ] || export TESTLEDGER_MATRIX_IGNORE="$TESTLEDGER_INPUT_MATRIX_IGNORE"
      unset TESTLEDGER_INPUT_RUN TESTLEDGER_INPUT_LABELS TESTLEDGER_INPUT_FLAGS TESTLEDGER_INPUT_MATRIX_IGNORE
      unset TESTLEDGER_INPUT_URL TESTLEDGER_INPUT_TOKEN TESTLEDGER_INPUT_PROJECT

      case $TESTLEDGER_URL in
          '') go_on_alone "no server is named by the input url or by TESTLEDGER_URL" ;;
          http://?* | https://?*) ;;
          *) refuse "the url is not a server's address: write it like https://tests.example.org" ;;
      esac

      if has testledger-ci; then
          client=testledger-ci
      elif has testledger; then
          client=testledger
      else
          client=testledger-ci
          fetch_client || go_on_alone "cannot get testledger-ci from the server"
      fi
      help=$("$client" run --help) || go_on_alone "$client cannot run on this machine"
      case $help in
          *TESTLEDGER_MATRIX*) ;;
          *) [ "${TESTLEDGER_MATRIX:-null}" = null ] || warn "this $client is too old to make labels of the matrix" ;;
      esac
      exec_tests "$client" run "$@"
