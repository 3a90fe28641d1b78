package testserver

import "errors"

// FirstSetpoint is every zone's setpoint until it is set.
const FirstSetpoint = 70

// Profile is the thermostat's profile.
const Profile = `version: 1
matches: thermostat
stateless: true
tools:
  get_setpoint:
    effect: read
  set_setpoint:
    effect: write
    says: Set ${{ args.zone }} to ${{ args.value }} °F
    failed_if: result.status != "ok"
    state:
      call: get_setpoint
      with:
        zone: ${{ args.zone }}
      value: result.value
      becomes: args.value
    undo:
      call: set_setpoint
      with:
        zone: ${{ args.zone }}
        value: ${{ before }}
`

const (
	getSetpoint = `{"name":"get_setpoint","description":"Read a zone's setpoint.","annotations":{"readOnlyHint":true},
		"inputSchema":{"type":"object","properties":{"zone":{"type":"string"}},"required":["zone"]},
		"outputSchema":{"type":"object","properties":{"zone":{"type":"string"},"value":{"type":"number"}}}}`
	setSetpoint = `{"name":"set_setpoint","description":"Change a zone's setpoint.",
		"inputSchema":{"type":"object","properties":{"zone":{"type":"string"},"value":{"type":"number"}},"required":["zone","value"]},
		"outputSchema":{"type":"object","properties":{"status":{"type":"string"}}}}`
)

// Setpoint is a zone's setpoint now.
func (s *Server) Setpoint(zone string) any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.setpoint(zone)
}

// SetSetpoint changes a zone behind the client's back, as an operator would.
func (s *Server) SetSetpoint(zone string, to any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setpoints[zone] = to
}

func (s *Server) setpoint(zone string) any {
	if set, ok := s.setpoints[zone]; ok {
		return set
	}
	return FirstSetpoint
}

func (s *Server) thermostat(call Call) any {
	zone, _ := call.Args["zone"].(string)
	switch call.Tool {
	case "get_setpoint":
		return map[string]any{"zone": zone, "value": s.setpoint(zone)}
	case "set_setpoint":
		s.setpoints[zone] = call.Args["value"]
		return map[string]any{"status": "ok"}
	}
	return errors.New("unknown tool " + call.Tool)
}
