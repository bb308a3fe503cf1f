import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

const fresh = (prefix) => `${prefix}_${process.hrtime.bigint()}`;
const sender = (response) => (type, data) =>
  response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);

function messages(response, { model }, blocks) {
  const send = sender(response);
  const usage = { input_tokens: 1000, output_tokens: 100 };
  send('message_start', {
    message: { id: fresh('msg'), type: 'message', role: 'assistant', model, content: [], usage },
  });
  blocks.forEach(({ text, name, input }, index) => {
    send('content_block_start', {
      index,
      content_block: name ? { type: 'tool_use', id: fresh('toolu'), name, input: {} } : { type: 'text', text: '' },
    });
    send('content_block_delta', {
      index,
      delta: name ? { type: 'input_json_delta', partial_json: JSON.stringify(input) } : { type: 'text_delta', text },
    });
    send('content_block_stop', { index });
  });
  send('message_delta', { delta: { stop_reason: blocks.some(({ name }) => name) ? 'tool_use' : 'end_turn' }, usage });
  send('message_stop', {});
}

function responses(response, _, blocks) {
  const [send, id] = [sender(response), fresh('resp')];
  send('response.created', { response: { id } });
  for (const { text, name, input } of blocks) {
    const call =
      typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) };
    const item = name
      ? { ...call, name, call_id: fresh('call') }
      : { type: 'message', role: 'assistant', id: fresh('msg'), content: [{ type: 'output_text', text }] };
    send('response.output_item.done', { item });
  }
  send('response.completed', {
    response: { id, usage: { input_tokens: 1000, output_tokens: 100, total_tokens: 1100 } },
  });
}

function completions(response, { model, stream }, blocks) {
  const calls = blocks
    .filter(({ name }) => name)
    .map(({ name, input }, index) => ({
      index,
      id: fresh('call'),
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
  const message = {
    role: 'assistant',
    content: blocks.map(({ text }) => text ?? '').join(''),
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const choice = {
    index: 0,
    [stream ? 'delta' : 'message']: message,
    finish_reason: blocks.cut ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop',
  };
  const body = JSON.stringify({
    id: fresh('chat'),
    model,
    choices: [choice],
    usage: { prompt_tokens: 1000, completion_tokens: 100 },
  });
  response.write(stream ? `data: ${body}\n\ndata: [DONE]\n\n` : body);
}

const PROTOCOLS = { '/v1/messages': messages, '/v1/responses': responses, '/v1/chat/completions': completions };
const ERRORS = { 401: 'Invalid API key', 429: 'Rate limit reached' };

/**
 * A scripted model on loopback, behind the Messages, Responses and Chat Completions APIs. `answer` returns blocks of
 * `{ text }` or `{ name, input }`, or `{ status, headers, error }` to fail, or nothing to hang.
 */
export async function scriptedModel(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const speak = request.method === 'POST' && PROTOCOLS[request.url.split('?')[0]];
    if (!speak) return response.writeHead(404).end('{}');
    const body = JSON.parse(text);
    requests.push({ ...body, headers: request.headers });
    const reply = answer(body, text, requests.length);
    if (!reply) return;
    if (reply.status) {
      response.writeHead(reply.status, {
        'content-type': 'application/json',
        'x-should-retry': 'false',
        ...reply.headers,
      });
      return response.end(
        JSON.stringify({
          type: 'error',
          error: { type: 'error', message: ERRORS[reply.status] ?? 'Failed', ...reply.error },
        }),
      );
    }
    response.writeHead(200, { 'content-type': body.stream ? 'text/event-stream' : 'application/json' });
    speak(response, body, reply);
    response.end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** The same, for one turn of plain text: `answer` gets the prompt and its number. */
export async function scriptedChat(answer) {
  const { url, requests } = await scriptedModel((body, _, nth) => {
    const reply = answer(body.messages.at(-1).content, nth);
    return typeof reply === 'string' ? [{ text: reply }] : reply;
  });
  return { url: `${url}/v1`, requests };
}
