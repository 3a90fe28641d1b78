package building

import (
	"nmcp/internal/building/site"
	"nmcp/internal/expression"
)

// roleWords gives plans site.RoleWords, with which a finding names a role.
var roleWords = expression.Function{
	Params: []expression.Type{expression.StringType},
	Result: expression.StringType,
	Run: func(budget expression.Budget, args []any) (any, error) {
		role := args[0].(string)
		if err := budget.Spend(len(role)); err != nil {
			return nil, err
		}
		return site.RoleWords(role), nil
	},
}
