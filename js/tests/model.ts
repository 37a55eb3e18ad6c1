import { EventEmitter } from "node:events";

/** Stands in for a widget's model: it keeps what is sent, and a test plays the kernel. */
export class FakeModel<Traits extends object> extends EventEmitter {
  readonly sent: unknown[] = [];

  constructor(private readonly traits: Traits) {
    super();
  }

  get<Name extends keyof Traits>(name: Name): Traits[Name] {
    return this.traits[name];
  }

  send(message: unknown): void {
    this.sent.push(message);
  }

  change<Name extends keyof Traits & string>(name: Name, value: Traits[Name]): void {
    this.traits[name] = value;
    this.emit(`change:${name}`);
  }

  /** As one message does: every trait is set before anybody hears of it. */
  update(traits: Partial<Traits>): void {
    Object.assign(this.traits, traits);
    for (const name of Object.keys(traits)) this.emit(`change:${name}`);
  }

  reply(message: object): void {
    this.emit("msg:custom", message);
  }
}
