apiVersion: v2
name: querygram
description: Live search suggestions from a search log on Kafka
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.27.0-0"
