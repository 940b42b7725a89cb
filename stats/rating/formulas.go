package rating

import "math"

const (
	psrStart    = 1500
	psrExponent = 6.5
	psrBase     = 2.7182 // not e
	psrScale    = 80

	eloStart     = 1000
	eloDeviation = 200 // of one team's performance
)

// psrBonus is B, which is smaller in easy mode.
func psrBonus(mode string) float64 {
	for ; len(mode) >= 2; mode = mode[2:] {
		if mode[:2] == "em" {
			return 8
		}
	}
	return 20
}

func psrK(rating, bonus float64) float64 { return min(max((1600-rating)/8+bonus, 10), 40) }

// damp falls from 1 to 0 as distance goes from 50 to 50 + width.
func damp(distance, width float64) float64 { return (width - min(max(distance-50, 0), width)) / width }

func classicStake(rating, mean, chance, bonus float64) Stake {
	k := damp(rating-mean, 100) * psrK(rating, bonus)
	return Stake{Gain: int(math.Ceil((1 - chance) * k)), Loss: int(math.Floor(chance * k))}
}

// lopsidedStake has no minimum, except that the second team never plays for +1/-0.
func lopsidedStake(s Stake, team int) Stake {
	if team == 1 && s == (Stake{Gain: 1}) {
		s.Loss = 1
	}
	return s
}

func newStake(rating, mean, chance, bonus float64) Stake {
	mirrored := max(rating, 2*mean-rating)
	return Stake{
		Gain: int(math.Ceil((1 - chance) * psrK(rating, bonus) * damp(rating-mean, 100))),
		Loss: int(math.Ceil(chance * psrK(mirrored, bonus) * damp(math.Abs(rating-mean), 150))),
	}.atLeastOne()
}

func (s Stake) atLeastOne() Stake { return Stake{max(s.Gain, 1), max(s.Loss, 1)} }

// eloOddsAgainst takes both teams' performances to be normally distributed.
func eloOddsAgainst(lead float64) float64 {
	z := lead / (2 * eloDeviation)
	return math.Erfc(z) / math.Erfc(-z)
}

func eloStake(rating, chance float64) Stake {
	k := min(max(130-rating/20, 10), 30)
	return Stake{Gain: int(math.Round(k * (1 - chance))), Loss: int(math.Round(k * chance))}
}
