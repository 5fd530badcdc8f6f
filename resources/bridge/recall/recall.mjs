// Gives a session the tool that searches what has left its context.

export class Recall {
  /** @param {import('../bridge.mjs').Bridge} bridge */
  constructor(bridge) {
    this.bridge = bridge
  }

  /** Whether this session has the tool, or gets it with its next checkpoint or trim. @param {Agent} _agent @param {Plan} _plan */
  isAvailable(_agent, _plan) {
    return false
  }

  /** @param {Agent} _agent */
  describe(_agent) {
    return {}
  }

  close() {}
}
