// Stands for dsh-session-rescue, which owns the name /rescue.
export const inject = ['commands']

export function apply(ctx) {
  ctx.commands.register({
    name: 'rescue',
    description: 'Another plugin',
    input: { hint: 'status' },
    handler: () => ({ kind: 'success', text: 'the other plugin' }),
  })
}
