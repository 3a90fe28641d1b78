# The writes that move equipment, and those that act on the whole station.
tools:
  nmcp.point.write:
    effect: write
    says: >-
      ${{ let name = args.ord | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape();
      args.value == nil ? "Release level 10 of " + name : "Set " + name + " to " }}${{ args.value ?? "" }}${{
      args.value == nil ? "" : " at level 10" }}
    notes: >-
      Level 10, which station logic may also drive, operators do not see and a restart clears. null releases it.
      Never use it on a boolean point, which cannot be released.
    input: &command
      required: [ord, value]
      properties:
        value:
          type: [number, boolean, "null"]
          description: The value, or null to release the level
    # The status is "applied" even when nothing was written.
    failed_if: &notWritten result.status != "applied" or result.detail startsWith "no suitable"
    state:
      call: nmcp.component.read
      # One spelling of the ORD, so that a point is one target however a plan names it.
      with: &component
        ord: station:|${{ args.ord | trim() | split("station:|") | last() | trimSuffix("/") }}
      value: point(result.summary.in10).value
      becomes: args.value
      # A station shows two decimals.
      tolerance: 0.005
    refuse_if: before != nil
    # The server's null is a numeric one, which no other kind of point takes.
    undo:
      if: 'before == nil ? found.type contains "Numeric" : type(before) != "string"'
      call: nmcp.point.write
      with: &oldValue
        ord: ${{ args.ord }}
        value: ${{ before }}
    output: &written
      type: object
      additionalProperties: false
      properties:
        ord: &text {type: string}
        slot: *text
        value: {type: [number, boolean, "null"]}
        status: *text
        detail: *text

  nmcp.point.override:
    effect: write
    says: >-
      ${{ let name = args.ord | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape();
      args.value == nil ? "Release the override of " + name : "Override " + name + " to " }}${{ args.value ?? "" }}
    notes: >-
      Level 8. It never expires and survives a restart, so use temporary: true. null releases a numeric point; release a boolean
      with invokeAction auto. Take the ORD from the site's writable, so that a value with no priority array is restored too.
    input: *command
    failed_if: *notWritten
    state:
      call: nmcp.component.read
      with: *component
      value: &override point(result.summary.in8).value
      becomes: args.value
      tolerance: 0.005
    refuse_if: any(1..8, point(found.summary["in" + string(#)]).value != nil)
    undo:
      # A value with no priority array keeps the last thing written, so it gets its own back before the release.
      - if: before == nil and args.ord in (site.write_back ?? {}) and type(point(found.summary.out).value) in ["int", "float", "bool"]
        call: nmcp.point.override
        with:
          ord: ${{ args.ord }}
          value: ${{ point(found.summary.out).value }}
        until_back: point(result.summary.out).value
      - if: 'before == nil ? found.type contains "Numeric" : type(before) != "string"'
        call: nmcp.point.override
        with: *oldValue
      - if: before == nil and not (found.type contains "Numeric")
        call: nmcp.component.invokeAction
        with:
          ord: ${{ args.ord }}
          action: auto
    output: *written

  nmcp.component.invokeAction:
    effect: write
    read_if: args.debug ?? false
    says: >-
      ${{ args.action == "auto" ? "Release the override of" : "Invoke " + args.action + " on" }}
      ${{ args.ord | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape() }}${{
      (args.arg ?? "") == "" ? "" : " with " }}${{ args.arg ?? "" }}
    notes: >-
      auto releases level 8 of any writable, and forceRead polls a proxy point. Avoid other actions: any public method can be reached,
      and release, clear and reset empty level 8 instead. Cannot be undone.
    failed_if: '"debugError" in result or not (args.debug ?? false) and result.status != "applied"'
    # Only of auto is it known what it changes: the same target as an override.
    state:
      for_each: 'args.action == "auto" ? ["auto"] : []'
      call: nmcp.component.read
      with: *component
      value: *override
      becomes: nil
    output:
      type: object
      additionalProperties: false
      properties:
        ord: *text
        action: *text
        status: *text
        detail: *text
        argType: {type: [string, "null"]}
        componentClass: *text
        componentMethods: {type: array}
        actionSlotClass: {type: [string, "null"]}
        actionSlotMethods: {type: array}
        debugError: *text

  nmcp.station.restart:
    effect: write
    says: Restart the station
    notes: Stops all control for minutes and clears level 10 of every point. Only when asked for in so many words.
    failed_if: result.status != "requested"
    output:
      type: object
      additionalProperties: false
      properties: {status: *text, reason: *text, detail: *text}

  nmcp.driver.discoverAndAdd:
    effect: write
    says: Discover and add the devices of ${{ args.networkOrd | split("slot:/") | last() | trimPrefix("Drivers/") | slotUnescape() }}
    notes: Only starts the job, so poll bacnet.devices afterwards. Cannot be undone.
    failed_if: result.status != "requested" or result.detail startsWith "no discovery method"
    output:
      type: object
      additionalProperties: false
      properties: {networkOrd: *text, status: *text, detail: *text}
