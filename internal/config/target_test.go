package config

import "testing"

func TestCanonicalURL(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://Tower.Example:443/nmcp/": "https://tower.example/nmcp",
		"http://tower:80/a/..//nmcp#top":  "http://tower/nmcp",
		"ws://[::1]:80/":                  "ws://[::1]",
		"http://tower:443/NMCP?db=Prod":   "http://tower:443/NMCP?db=Prod",
		"http://tower:8080/a%2Fb?key=***": "http://tower:8080/a%2Fb?key=***",
		"node Server.js http://Tower:80/": "node Server.js http://Tower:80/",
	} {
		if got := CanonicalURL(address); got != want {
			t.Errorf("%s becomes %s, want %s", address, got, want)
		}
	}
}
