package engine

import "time"

// serverHeadStart is how long restores keep their order across servers. After
// that each server goes by itself, so that a silent one holds up no other.
const serverHeadStart = 5 * time.Second

// restoreAlongside runs work. If that is still under way serverHeadStart after begun
// is true, it also restores the holds that are due on each server that is idle.
func (m *Machine) restoreAlongside(begun func() bool, due func() []*Hold, work func()) {
	if len(m.config.Servers) < 2 || m.config.Format1 {
		work()
		return
	}
	caller := m.current
	var timer *coroutine
	over, running := false, 0
	spawn := func(job func()) {
		running++
		m.spawn(func() {
			job()
			running--
			m.wake(caller)
		})
	}
	spawn(func() {
		timer = m.current
		m.await(func() bool { return over || begun() })
		for !over {
			m.sleep(m.after(serverHeadStart), func() bool { return over })
			if !over {
				m.restoreIdleServers(due(), spawn)
			}
		}
	})
	work()
	over = true
	if timer != nil {
		m.wake(timer)
	}
	m.await(func() bool { return running == 0 })
}

// restoreIdleServers makes one attempt at each hold whose server has no restore under way.
func (m *Machine) restoreIdleServers(holds []*Hold, spawn func(func())) {
	var servers []string
	byServer := map[string][]*Hold{}
	for _, hold := range holds {
		server := hold.Write.Server
		// A hold that has failed already is left to its own rounds.
		if m.restoring[server] > 0 || hold.Problem != "" && !m.recovering {
			continue
		}
		if byServer[server] == nil {
			servers = append(servers, server)
		}
		byServer[server] = append(byServer[server], hold)
	}
	for _, server := range servers {
		spawn(func() {
			for _, hold := range byServer[server] {
				m.restoreOne(hold, true)
			}
		})
	}
}

func always() bool { return true }
