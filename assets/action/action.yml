name: testledger
description: Runs the tests, sends their results to a testledger server, and applies its gate.

inputs:
  run:
    description: The tests' command, as a script for bash, or for sh where there is no bash.
    required: true
  url:
    description: The server's address. The default is TESTLEDGER_URL. Without either, the tests run by themselves.
  token:
    description: A token with the upload scope. The default is TESTLEDGER_TOKEN, or else the job's identity token.
  project:
    description: The project. The default is TESTLEDGER_PROJECT, or else the repository's name.
  labels:
    description: Labels as KEY=VALUE, divided by commas or lines. They win over those of the matrix.
  flags:
    description: Further flags of `testledger-ci run`, such as --excuse-flaky --timeout 3600. Quotes keep words together.
  matrix:
    description: The JSON object whose keys become labels. Give '{}' for none.
    default: ${{ toJSON(matrix) }}
  matrix-ignore:
    description: Keys of the matrix that make no label, divided by commas or lines. The default is TESTLEDGER_MATRIX_IGNORE.
  working-directory:
    description: The folder that the tests run in.
    default: .

runs:
  using: composite
  steps:
    # In a container, only the variable has the right path, and the github context does not.
    - run: exec sh "$GITHUB_ACTION_PATH/run.sh"
      shell: sh
      working-directory: ${{ inputs.working-directory }}
      env:
        TESTLEDGER_INPUT_RUN: ${{ inputs.run }}
        TESTLEDGER_INPUT_URL: ${{ inputs.url }}
        TESTLEDGER_INPUT_TOKEN: ${{ inputs.token }}
        TESTLEDGER_INPUT_PROJECT: ${{ inputs.project }}
        TESTLEDGER_INPUT_LABELS: ${{ inputs.labels }}
        TESTLEDGER_INPUT_FLAGS: ${{ inputs.flags }}
        TESTLEDGER_MATRIX: ${{ inputs.matrix }}
        TESTLEDGER_INPUT_MATRIX_IGNORE: ${{ inputs.matrix-ignore }}
