package temporal

import (
	"strings"
	"testing"

	"nmcp/approvals"
	"nmcp/internal/backend"
)

func TestTheStricterPolicyWins(t *testing.T) {
	const allow, ask, deny = approvals.Allow, approvals.Ask, approvals.Deny
	rule := func(match string, action approvals.Action) []backend.Rule {
		return []backend.Rule{{Match: match, Action: action}}
	}
	for name, test := range map[string]struct {
		worker, requester []backend.Rule
		want              approvals.Action
		whose             string
	}{
		"a requester's deny":           {rule("true", allow), rule("true", deny), deny, "requester"},
		"a requester's ask":            {rule("true", allow), rule("true", ask), ask, "requester"},
		"a worker's deny":              {rule("true", deny), rule("true", allow), deny, "worker"},
		"only the requester allows":    {nil, rule("true", allow), ask, ""},
		"no requester's rule matches":  {rule("true", allow), rule("false", deny), allow, "worker"},
		"a rule that fails":            {rule("true", allow), rule("args.absent > 1", allow), deny, "requester"},
		"a rule that cannot be parsed": {rule("true", allow), rule("(", allow), deny, "requester"},
		"an unknown action":            {rule("true", allow), rule("true", "escalate"), deny, "requester"},
	} {
		got := judgeByBoth(compileRules(test.worker), test.requester)(approvals.Subject{Args: map[string]any{}})
		if got.Action != test.want || !strings.Contains(got.Reason, test.whose) {
			t.Errorf("%s: the ruling is %+v", name, got)
		}
	}
}
