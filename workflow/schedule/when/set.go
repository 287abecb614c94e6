package when

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// A set holds numbers from 0 to 63.
type set uint64

func only(n int) set { return 1 << n }

func stepped(low, high, step int) (s set) {
	for n := low; n <= high; n += step {
		s |= only(n)
	}
	return s
}

func (s set) has(n int) bool { return s&only(n) != 0 }
func (s set) size() int      { return bits.OnesCount64(uint64(s)) }
func (s set) lowest() int    { return bits.TrailingZeros64(uint64(s)) }
func (s set) highest() int   { return bits.Len64(uint64(s)) - 1 }

func (s set) members() []int {
	members := make([]int, 0, s.size())
	for ; s != 0; s &= s - 1 {
		members = append(members, s.lowest())
	}
	return members
}

// step returns the distance between members, or 0 unless there are several, evenly spaced.
func (s set) step() int {
	if s.size() < 2 {
		return 0
	}
	step := (s.highest() - s.lowest()) / (s.size() - 1)
	if s != stepped(s.lowest(), s.highest(), step) {
		return 0
	}
	return step
}

// String writes s as a cron field.
func (s set) String() string {
	if s.size() > 2 && s.step() == 1 {
		return fmt.Sprintf("%d-%d", s.lowest(), s.highest())
	}
	var items []string
	for _, n := range s.members() {
		items = append(items, strconv.Itoa(n))
	}
	return strings.Join(items, ",")
}
