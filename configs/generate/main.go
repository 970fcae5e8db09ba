// Generate writes the example data in configs/. None of it is real.
//
//	go generate ./configs/...
package main

//go:generate go run . ..

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

const (
	days      = 3 * 365
	daysAhead = 28 // of planned promotions
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FOLDER")
	}
	for name, text := range examples() {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), text, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

func examples() map[string][]byte {
	return map[string][]byte{
		"sales.csv": sales(), "promotions.csv": promotions(), "prices.csv": prices(), "orders.csv": orders(), "disks.csv": disks(), "rivers.csv": rivers(),
		"requests.csv": requests(),
	}
}

func date(day int) time.Time { return time.Date(2022, 1, 1+day, 0, 0, 0, 0, time.UTC) }

// A shop sells level × trend × year × week, with noise that is larger on busy days.
type shop struct {
	name   string
	level  float64
	growth float64    // a year
	summer float64    // the yearly swing; negative peaks in winter
	week   [7]float64 // from Sunday
	noise  float64    // relative, on an average day
}

// sell draws a day's units. drift is the shop's slowly wandering share of its usual trade.
func (s shop) sell(rng *rand.Rand, day int, drift *float64) float64 {
	*drift = 0.95**drift + 0.008*rng.NormFloat64()
	year := 1 - s.summer*math.Cos(2*math.Pi*float64(date(day).YearDay()-15)/365)
	week := s.week[date(day).Weekday()]
	mean := s.level * (1 + s.growth*float64(day)/365) * year * week * (1 + *drift)
	return max(0, mean*(1+s.noise*week*rng.NormFloat64()))
}

func sales() []byte {
	rng := rand.New(rand.NewPCG(1, 1))
	table := bytes.NewBufferString("date,store,units\n")
	for _, s := range []shop{
		{"north", 220, 0.12, 0.10, [7]float64{1.15, 0.78, 0.80, 0.86, 0.95, 1.12, 1.38}, 0.05},
		{"south", 140, 0.04, 0.22, [7]float64{1.30, 0.75, 0.76, 0.80, 0.88, 1.06, 1.45}, 0.08},
		{"east", 410, -0.06, -0.08, [7]float64{0.55, 1.12, 1.16, 1.18, 1.17, 1.14, 0.68}, 0.04},
		{"west", 60, 0.35, 0.05, [7]float64{1.05, 0.85, 0.88, 0.92, 0.98, 1.10, 1.22}, 0.11},
	} {
		var drift float64
		for day := range days {
			fmt.Fprintf(table, "%s,%s,%.0f\n", date(day).Format(time.DateOnly), s.name, s.sell(rng, day, &drift))
		}
	}
	return table.Bytes()
}

// promotions has three-day offers that lift sales, and quiet public holidays.
// Its last rows have a planned offer and no units yet.
func promotions() []byte {
	rng := rand.New(rand.NewPCG(2, 2))
	table := bytes.NewBufferString("date,product,units,promo\n")
	for _, s := range []shop{
		{"coffee", 180, 0.08, -0.12, [7]float64{0.90, 1.00, 0.98, 0.98, 1.00, 1.04, 1.10}, 0.06},
		{"lemonade", 70, 0.10, 0.40, [7]float64{1.25, 0.80, 0.80, 0.85, 0.90, 1.05, 1.35}, 0.09},
	} {
		var drift float64
		offerEnds := 0
		for day := range days + daysAhead {
			if day >= offerEnds && (rng.Float64() < 0.05 || day == days+9) {
				offerEnds = day + 3
			}
			units, promo := s.sell(rng, day, &drift), 0
			if day < offerEnds {
				units, promo = 1.6*units, 1
			}
			switch date(day).Format("01-02") {
			case "01-01", "07-04", "12-25":
				units *= 0.4
			}
			cell := ""
			if day < days {
				cell = fmt.Sprintf("%.0f", units)
			}
			fmt.Fprintf(table, "%s,%s,%s,%d\n", date(day).Format(time.DateOnly), s.name, cell, promo)
		}
	}
	return table.Bytes()
}

// prices has weekly sales with a known lift and elasticity. Its last rows have a plan and no units yet.
func prices() []byte {
	const weeks, weeksAhead, lift, elasticity = 156, 8, 1.5, -1.8
	rng := rand.New(rand.NewPCG(3, 3))
	table := bytes.NewBufferString("week,product,units,price,promo\n")
	for _, p := range []struct {
		name                 string
		level, price, summer float64
	}{{"coffee", 900, 5, -0.08}, {"lemonade", 500, 2, 0.25}} {
		for week := range weeks + weeksAhead {
			day := 2 + 7*week
			price, promo, cell := p.price*[]float64{0.8, 0.9, 1, 1, 1, 1.1}[rng.IntN(6)], rng.IntN(5)/4, ""
			if ahead := week - weeks; ahead >= 0 {
				price, promo = p.price*[weeksAhead]float64{1, 0.9, 1, 0.8, 1, 1.1, 1, 1}[ahead], [weeksAhead]int{3: 1, 6: 1}[ahead]
			} else {
				year := 1 - p.summer*math.Cos(2*math.Pi*float64(date(day).YearDay()-15)/365)
				units := p.level * year * math.Pow(price/p.price, elasticity) * math.Pow(lift, float64(promo))
				cell = fmt.Sprintf("%.0f", units*(1+0.05*rng.NormFloat64()))
			}
			fmt.Fprintf(table, "%s,%s,%s,%.2f,%d\n", date(day).Format(time.DateOnly), p.name, cell, price, promo)
		}
	}
	return table.Bytes()
}

// orders has a year of items' sales, which share each store's busy days. A day without any has no row.
func orders() []byte {
	rng := rand.New(rand.NewPCG(4, 4))
	table := bytes.NewBufferString("date,store,item,supplier,lead_days,units\n")
	for day := days - 365; day < days; day++ {
		for size, store := range []string{"north", "south"} {
			trade := (1 - 0.3*float64(size)) * math.Exp(0.2*rng.NormFloat64())
			for _, item := range []struct {
				name, supplier string
				lead           int
				level, lumps   float64
			}{{"tea", "Leaf", 7, 11, 0.2}, {"cocoa", "Leaf", 7, 1.2, 0.9}, {"jam", "Orchard", 3, 5, 0.4}, {"honey", "Orchard", 5, 2, 0.6}} {
				if units := int(trade*item.level*math.Exp(item.lumps*rng.NormFloat64()) + rng.Float64()); units > 0 {
					fmt.Fprintf(table, "%s,%s,%s,%s,%d,%d\n", date(day).Format(time.DateOnly), store, item.name, item.supplier, item.lead, units)
				}
			}
		}
	}
	return table.Bytes()
}
