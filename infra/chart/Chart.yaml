apiVersion: v2
name: node-labels-injector
description: Wires a cluster to a node-labels-injector Worker
version: 0.1.0
kubeVersion: ">=1.30.0-0"
