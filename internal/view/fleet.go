package view

import "nmcp/internal/backend"

func memberRow(member backend.Member) []Styled {
	return []Styled{plain(member.Server), bold(member.ID), status(member.Status), verdict(member.Verdict), plain(brief(member.Error, sentenceLimit))}
}

// Member prints how one run of a fleet has stopped.
func Member(p *Printer, member backend.Member) { p.Line("  %s", join(memberRow(member), "  ")) }

func printMembers(p *Printer, members []backend.Member) {
	if len(members) == 0 {
		return
	}
	var rows [][]Styled
	for _, member := range members {
		rows = append(rows, memberRow(member))
	}
	p.table("", []string{"server", "id", "status", "worst verdict", "error"}, rows)
	p.Line("")
}
