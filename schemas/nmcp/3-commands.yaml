# The writes that move equipment, and those that act on the whole station.
tools:
  nmcp.point.write:
    effect: write
    says: >-
      ${{ let name = args.ord | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape();
      args.value == nil ? "Release level 10 of " + name : "Set " + name + " to " }}${{ args.value ?? "" }}${{
      args.value == nil ? "" : " at level 10" }}${{
      (", which is " + string(toPercent(number(args.value), site.ranges[args.ord])) + "%") ?? "" }}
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
      show:
        # A point that the site file does not name goes by its device and its own name.
        subject: &subject >-
          ${{ site.points[target.ord].equipment
          ?? (target.ord | split("slot:/") | last() | replace("/points/", "/") | slotUnescape() | split("/"))[-2] }}
        noun: &noun '${{ (let kind = site.equipment[site.points[target.ord].equipment].kind; {ahu: "air handler"}[kind] ?? replace(kind, "_", " ")) ?? "device" }}'
        property: &property ${{ roleWords(site.points[target.ord].role) ?? (target.ord | split("/") | last() | slotUnescape()) }}
        unit: &unit '${{ target.ord in (site.ranges ?? {}) ? "%" : site.points[target.ord].unit ?? facets(found.summary.facets).units }}'
        in_force: &inForce point(found.summary.out).value
        value: &words >-
          type(value) == "bool" ? facets(found.summary.facets)[value ? "trueText" : "falseText"]
          : toPercent(number(value), site.ranges[target.ord]) ?? value
        empty: &automatic back to automatic
        note: >-
          ${{ let out = point(found.summary.out);
          [(out.level ?? 17) < 10 ? "Level " + string(out.level) + " is in force, so this takes effect only when that is released"
          : out.value != nil and not out.good ? "The station marks the present value as " + join(out.flags, ", ") : "",
          (args.value ?? nil) == nil and target.ord in (site.write_back ?? {}) ? "Once released, its controller keeps the last value that was written" : "",
          (site.equipment[site.points[target.ord].equipment].protected ?? false) == true ? "The site file marks it as protected" : ""]
          | filter(# != "") | join(". ") }}
    refuse_if: before != nil
    related: &proxy
      proxy:
        if: before == nil and args.value != nil and "proxyExt" in found.summary
        call: nmcp.component.read
        with:
          ord: ${{ found.ord }}/proxyExt
    forbid: &neverSent
      - &unread
        if: found == nil
        reason: the point does not exist, or cannot be read
      # A rollback puts back what it found, whatever that was.
      - if: >-
          let known = site.points[target.ord] ?? site.points[found.ord] ?? {};
          not rollback and "low" in known and type(args.value) in ["int", "float"] and not (known.low <= args.value <= known.high)
        reason: >-
          ${{ let known = site.points[target.ord] ?? site.points[found.ord]; let unit = "unit" in known ? " " + known.unit : "";
          string(args.value) + unit + " is not plausible for the " + roleWords(known.role) + " of " + known.equipment + ", which takes "
          + string(known.low) + " to " + string(known.high) + unit }}. If it is meant, widen the role's plausible range in the site file
        final: true
      - if: '"in10" not in found.summary and not (found.type contains "Writable")'
        reason: it is a ${{ found.type }}, which takes no command
        final: true
      - if: >-
          found.type contains "Numeric" and type(args.value) == "bool"
          or found.type contains "Boolean" and type(args.value) in ["int", "float"]
        reason: it is a ${{ found.type }}, which does not take ${{ args.value }}
        final: true
      # While a higher level is in force, the output shows that, and not the controller's own value.
      - if: >-
          before == nil and args.value != nil and (point(found.summary.out).level ?? 17) < 10
          and (found.ord in (site.write_back ?? {})
          or "proxy" in related and not (priorityArray(related.proxy) ?? (found.ord in (site.release ?? {}))))
        reason: >-
          level ${{ point(found.summary.out).level }} hides the controller's own value, which a release would not bring back.
          Release that level first
    undo:
      # A value with no priority array keeps the last thing written, so it gets its own back before the release.
      # The site file's word for release counts only where the station does not say.
      - if: >-
          before == nil and args.value != nil and found.type contains "Numeric" and (found.ord in (site.write_back ?? {})
          or "proxy" in related and not (priorityArray(related.proxy) ?? (found.ord in (site.release ?? {}))))
        refresh: &forceRead
          call: nmcp.component.invokeAction
          with:
            ord: ${{ found.ord }}/proxyExt
            action: forceRead
          # Other drivers have no such action.
          optional_if: not ((related.proxy.type ?? "") startsWith "Bacnet")
        call: nmcp.point.write
        with: &oldOutput
          ord: ${{ args.ord }}
          value: ${{ point(found.summary.out).value }}
        until_back: &output 'result.type contains "Boolean" ? isOn(result.summary.out, [true]) : number(result.summary.out)'
      # The server's null is a numeric one, which no other kind of point takes.
      - if: 'before == nil ? found.type contains "Numeric" : type(before) != "string"'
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
      args.value == nil ? "Release the override of " + name : "Override " + name + " to " }}${{ args.value ?? "" }}${{
      (", which is " + string(toPercent(number(args.value), site.ranges[args.ord])) + "%") ?? "" }}
    notes: >-
      Level 8. It never expires and survives a restart, so use temporary: true. null releases a numeric point; release a boolean
      with invokeAction auto. Take the ORD from the site's writable.
    input: *command
    failed_if: *notWritten
    state:
      call: nmcp.component.read
      with: *component
      value: &override point(result.summary.in8).value
      becomes: args.value
      tolerance: 0.005
      show: &overridden
        subject: *subject
        noun: *noun
        property: *property
        unit: *unit
        in_force: *inForce
        value: *words
        empty: *automatic
        note: >-
          ${{ let out = point(found.summary.out); let below = point(found.summary.in10).value;
          [(out.level ?? 17) < 8 ? "Level " + string(out.level) + " is in force, so this takes effect only when that is released"
          : (args.value ?? nil) == nil and below != nil ? "Level 10 then takes over, with " + string(below)
          : out.value != nil and not out.good ? "The station marks the present value as " + join(out.flags, ", ") : "",
          (args.value ?? nil) == nil and target.ord in (site.write_back ?? {}) ? "Once released, its controller keeps the last value that was written" : "",
          (site.equipment[site.points[target.ord].equipment].protected ?? false) == true ? "The site file marks it as protected" : ""]
          | filter(# != "") | join(". ") }}
    refuse_if: any(1..8, point(found.summary["in" + string(#)]).value != nil)
    related: *proxy
    forbid: *neverSent
    undo:
      # As for level 10, but for booleans too, since auto can release them.
      - if: >-
          before == nil and args.value != nil and (found.ord in (site.write_back ?? {})
          or "proxy" in related and not (priorityArray(related.proxy) ?? (found.ord in (site.release ?? {}))))
        refresh: *forceRead
        call: nmcp.point.override
        with: *oldOutput
        until_back: *output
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
    # forceRead asks the controller for its value, and changes nothing in the field.
    read_if: (args.debug ?? false) or args.action == "forceRead"
    says: >-
      ${{ args.action == "auto" ? "Release the override of" : "Invoke " + args.action + " on" }}
      ${{ args.ord | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape() }}${{
      (args.arg ?? "") == "" ? "" : " with " }}${{ args.arg ?? "" }}
    notes: >-
      auto releases level 8 of any writable, and forceRead, a read, polls a point's proxyExt. Avoid other actions: any public method can be reached,
      and release, clear and reset empty level 8 instead. Cannot be undone.
    input:
      properties:
        # The server drops an object, and then overrides the point at its present output.
        arg: {type: [number, boolean, string, "null"]}
    failed_if: '"debugError" in result or not (args.debug ?? false) and result.status != "applied"'
    # Only of auto is it known what it changes: the same target as an override.
    state:
      for_each: 'args.action == "auto" ? ["auto"] : []'
      call: nmcp.component.read
      with: *component
      value: *override
      becomes: nil
      show: *overridden
    forbid:
      - *unread
      # These actions command a point too.
      - if: >-
          let known = site.points["station:|" + (args.ord | trim() | split("station:|") | last() | trimSuffix("/"))] ?? {};
          "low" in known and not ((known.low <= number(args.arg) <= known.high) ?? true)
        reason: ${{ args.arg }} is not plausible for that point. If it is meant, widen its role's plausible range in the site file
        final: true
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
    notes: Fails on a station. It would stop all control for minutes and clear level 10 of every point. Only when asked for in so many words.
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
