version: 1
name: temporary-override
description: Hold one command or setpoint of some equipment at a value for a while, under the standard guards, and then release it.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [ahus, boxes], minItems: 1, description: "The boxes or air handlers, by their names in the site file"}
  role: {type: string, format: role, among: [writable, not electric_heat_cmd], description: "What to hold, such as damper_cmd, reheat_cmd, airflow_sp or enable_cmd"}
  value: {type: [number, boolean], description: "The value in the point's unit: 0 to 100 for a position, true or false for a state"}
  minutes: {type: number, exclusiveMinimum: 0, maximum: 90, default: 10, description: How long to hold it}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler and its boxes}
  parallel: {type: integer, minimum: 1, default: 5, description: The most that are held at once; the rest wait their turn}
  limits: {type: object, additionalProperties: {type: number}, default: {}, description: "Other limits for the standard guards: min_mixed, min_supply, max_supply, min_zone, max_zone, static_percent, max_static"}
  waive: {type: array, items: {type: string}, format: role, default: [], description: "Guards to do without, by role, such as smoke_alarm"}
steps:
  - name: The role is a command or setpoint
    require: (site.roles[inputs.role].direction ?? "sensor") != "sensor" and inputs.role != "electric_heat_cmd"
    else: inconclusive
    finding: >-
      Nothing was held, since the input role takes only
      ${{ keys(site.roles) | filter(site.roles[#].direction != "sensor" and # != "electric_heat_cmd") | join(", ") }}
  - let:
      quantity: ${{ site.roles[inputs.role].quantity }}
  - name: The value suits the role
    require: >-
      vars.quantity == "state" ? type(inputs.value) == "bool"
      : type(inputs.value) != "bool" and (vars.quantity != "percent" or 0 <= number(inputs.value) <= 100)
    else: inconclusive
    finding: 'Nothing was held, since the ${{ roleWords(inputs.role) }} takes ${{ {state: "true or false", percent: "0 to 100"}[vars.quantity] ?? "a number" }}, not ${{ inputs.value }}'
  - id: scope
    use: parts/choose
    with:
      from: ${{ concat(site.ahus, site.boxes) }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
      limits: ${{ inputs.limits }}
      waive: ${{ inputs.waive }}
      scales: true
      writes: ["${{ inputs.role }}"]
      reads: [airflow, discharge_temp, duct_static, supply_temp]
      guards: [{role: electric_heat_status, max: 0, heat: electric}]

  - id: units
    for_each: steps.scope?.result.equipment ?? []
    as: unit
    key: unit.name
    parallel: ${{ inputs.parallel }}
    max_failures: all
    guard:
      every: 30s
      steps:
        - id: guards
          use: parts/guards
          with:
            guards: ${{ unit.guards }}
        - name: The guards can be read
          require: steps.guards.result.unread == ""
          else: inconclusive
          finding: "A guard cannot be read: ${{ steps.guards.result.unread }}"
          reason: ${{ steps.guards.result.unread }}
        - name: The conditions allow the test
          require: steps.guards.result.tripped == ""
          else: deferred
          finding: "The conditions do not allow the test: ${{ steps.guards.result.tripped }}"
          reason: ${{ steps.guards.result.tripped }}
    steps:
      - let:
          shows: '${{ (vars.quantity == "state" ? (isOn(inputs.value, unit.active[inputs.role]) ? 1 : 0) : inputs.value) ?? nil }}'
      - name: The point takes that value
        require: vars.shows != nil
        else: inconclusive
        finding: Its states that mean on are ${{ unit.active[inputs.role] }}, so it does not take ${{ inputs.value }}
      - id: hold
        call: nmcp.point.override
        with:
          ord: ${{ unit.writable[inputs.role] }}
          value: '${{ vars.quantity == "percent" ? fromPercent(number(inputs.value), unit.ranges[inputs.role]) : inputs.value }}'
        temporary: true
      - id: seen
        use: parts/observe
        with:
          reads: ${{ unit.reads }}
          roles: '${{ unit.kind == "box" ? ["airflow", "discharge_temp"] : ["duct_static", "supply_temp"] }}'
          held: ${{ fromPairs([[inputs.role, vars.shows]]) }}
          seconds: ${{ inputs.minutes * 60 }}
          window: 1
      - name: The ${{ roleWords(inputs.role) }} was held at ${{ inputs.value }}
        check: inputs.role in steps.seen.result.values
        finding: The ${{ roleWords(inputs.role) }} was not seen to hold at ${{ inputs.value }}
        evidence:
          expected: Its output shows ${{ inputs.value }} at the start and after ${{ inputs.minutes }} min
          at_the_end: ${{ steps.seen.result.values }}

  - name: Every test ran to its end
    require: none(steps.units.items, .status == "failed")
    else: inconclusive
    finding: An error ended the test of ${{ steps.units.items | filter(.status == "failed") | map(.key) | join(", ") }}
outputs:
  conditions: ${{ steps.scope?.result.conditions ?? {} }}
