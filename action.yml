name: depscan
description: Fails when a native library or program will not load, and says why
branding:
  icon: link
  color: blue

inputs:
  targets:
    description: The files, folders, archives or images to scan, one a line; a glob that matches nothing fails the step
    required: true
  profiles:
    description: Clean installs to judge on in place of the runner, such as "windows-10 debian-11"
    default: ""
  fail-on:
    description: >-
      The least severity that fails the step; error, warning or never. Without it, that of a config file, or error.
    default: ""
  arguments:
    description: Other arguments for depscan, one a line
    default: ""
  sarif:
    description: A file to write a SARIF report to as well, even when the step fails
    default: ""
  program:
    description: >-
      A depscan program or wheel to use. Without one, it takes the depscan on PATH, or on Linux builds its own.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      # Inputs go through variables, so that none is ever read as shell code.
      env:
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_PROFILES: ${{ inputs.profiles }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_PROGRAM: ${{ inputs.program }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
