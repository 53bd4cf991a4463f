import { heading } from "../ui/parts.js";

export const eventPage = () => heading("event");
