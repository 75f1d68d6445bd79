package bot

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChineseCommandsAreAnsweredInChinese(t *testing.T) {
	r := stationRig(t).start()
	assert.Equal(t, shown(r.command(ops, "help --lang zh")), shown(r.command(ops, "帮助？")))
	assert.Equal(t, shown(r.command(ops, "help")), shown(r.command(ops, "帮助 --lang en")))
	assert.Contains(t, r.command(ops, "诊断 orders")[0].Controls(), "复查")
}
