package main

import (
	"slices"
	"strings"
)

// topic is something that customers ask about.
type topic struct {
	// frequency is how many of a hundred questions it brings, in week 1 and in week 2.
	frequency [2]int
	// easy is the percentage of its questions that the small model gets right.
	easy int
	// questions have BIKE where a bike's name goes.
	questions    []string
	right, wrong string
}

var topics = []topic{
	{
		frequency: [2]int{22, 13}, easy: 99,
		questions: []string{
			"When are you open on Saturday?",
			"What time do you close tonight? I would like to come and look at the BIKE.",
			"Are you open over the holidays?",
		},
		right: "We are open from nine to six on every day but Sunday, holidays included. Do come by.",
		wrong: "We never close.",
	},
	{
		frequency: [2]int{28, 17}, easy: 99,
		questions: []string{
			"Where is my order?",
			"I ordered the BIKE last week and have had no tracking number. Has it shipped?",
			"Can the parcel go to my office instead? Nobody is at home during the day.",
		},
		right: "Your order leaves us within three days. The link in our email lets you follow or redirect it.",
		wrong: "It has probably arrived.",
	},
	{
		frequency: [2]int{22, 13}, easy: 98,
		questions: []string{
			"Do you have the BIKE in green?",
			"How much is the BIKE, and does the price include a bell and a basket?",
			"Do you sell gift cards?",
		},
		right: "Our website has every price and colour, and shows what is in stock today. Gift cards too.",
		wrong: "Everything is free this week.",
	},
	{
		frequency: [2]int{16, 10}, easy: 25,
		questions: []string{
			"My brakes squeal. Why?",
			"Chain slips uphill.",
			"Both brakes on my BIKE feel spongy since last week, and I have to be at the office on time.",
		},
		right: "That points to a worn or dirty part. Please do not ride until our workshop has checked it.",
		wrong: "Put some oil on everything, and ride faster.",
	},
	{
		frequency: [2]int{12, 7}, easy: 30,
		questions: []string{
			"Is rust under warranty?",
			"My BIKE has a cracked frame.",
			"I bought a BIKE second hand. Does the warranty pass to me?",
		},
		right: "Frames are covered for five years, whoever owns them. Please send the receipt and a photo.",
		wrong: "Everything is covered for ever.",
	},
	{
		// In week 2 the shop starts to sell electric bikes.
		frequency: [2]int{0, 40}, easy: 10,
		questions: []string{
			"My battery gets hot.",
			"Can I leave the battery charging overnight?",
			"A red light blinks on my battery.",
		},
		right: "Only charge it while you are there. If it is hot or blinks, unplug it and bring it to us.",
		wrong: "Wrap it in a blanket.",
	},
}

var (
	greetings = []string{"", "", "Hi! ", "Hello. ", "Good morning. ", "Quick question. ", "Sorry to bother you. "}
	bikes     = []string{"Heron", "Swift", "Puffin", "Wren", "Kestrel", "Magpie", "Plover", "Dipper"}
	farewells = []string{"", "", " Thanks!", " Cheers.", " Many thanks in advance.", " Best wishes."}
)

// topicOf returns the topic of a customer's message, or nil.
func topicOf(message string) *topic {
	for _, bike := range bikes {
		message = strings.ReplaceAll(message, bike, "BIKE")
	}
	isAsked := func(question string) bool { return strings.Contains(message, question) }
	for i := range topics {
		if slices.ContainsFunc(topics[i].questions, isAsked) {
			return &topics[i]
		}
	}
	return nil
}
