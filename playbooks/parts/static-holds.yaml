version: 1
name: parts/static-holds
description: Watch an air handler's duct static, and check that it has settled at its setpoint.
inputs:
  test: {type: object, description: "The unit's `reads` and `unit` of pressure, the `minutes` to watch, and the tolerance in `percent` and `inches`"}
  when: {type: string, description: The end of the check's name}
  held: {type: object, default: {}, description: As for parts/observe}
steps:
  - id: seen
    use: parts/observe
    with:
      reads: ${{ inputs.test.reads }}
      roles: [duct_static, duct_static_sp, fan_speed_cmd]
      held: ${{ inputs.held }}
      seconds: ${{ inputs.test.minutes * 60 }}
  - let:
      at: ${{ steps.seen?.result.values ?? {} }}
      unit: ${{ inputs.test.unit }}
      tolerance: ${{ round(max((vars.at?.duct_static_sp ?? 0) * inputs.test.percent / 100, convert(inputs.test.inches, "inWC", vars.unit)), 2) }}
  - name: The static holds ${{ inputs.when }}
    check: abs(vars.at.duct_static - vars.at.duct_static_sp) <= vars.tolerance and steps.seen.result.spread.duct_static <= 2 * vars.tolerance
    finding:
      fail: >-
        The duct static, ${{ inputs.when }}, ${{ abs(vars.at.duct_static - vars.at.duct_static_sp) > vars.tolerance ? "is " +
        string(vars.at.duct_static) + " " + vars.unit + " against" : "swings by " + string(steps.seen.result.spread.duct_static) + " " + vars.unit +
        " around" }} a setpoint of ${{ vars.at.duct_static_sp }} ${{ vars.unit }}${{ (", with the fan at " + string(round(vars.at.fan_speed_cmd)) +
        "%") ?? "" }}
      inconclusive: The duct static or its setpoint could not be measured ${{ inputs.when }}
    evidence:
      expected: Steady at ${{ vars.at.duct_static_sp }} ± ${{ vars.tolerance }} ${{ vars.unit }} within ${{ inputs.test.minutes }} min
      source: California's supply fan acceptance test, at second hand
      duct_static: ${{ vars.at.duct_static }} ${{ vars.unit }}
      swing: ${{ steps.seen.result.spread.duct_static }} ${{ vars.unit }}
      fan_speed: ${{ round(vars.at.fan_speed_cmd) }} %
      cause: >-
        ${{ "fan_speed_cmd" not in vars.at ? "The fan cannot keep up, or the static loop is badly tuned. The fan's speed, which would tell, was not read"
        : vars.at.fan_speed_cmd >= 95 ? "The fan cannot keep up: a slipping belt, a limit in the drive, a dirty filter or an open duct"
        : "The static loop is badly tuned, or does not drive the fan" }}
      trade: Mechanical
outputs:
  setpoint: ${{ vars.at?.duct_static_sp }}
