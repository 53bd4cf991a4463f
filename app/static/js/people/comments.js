export const commentsCard = (questionPath, signal) => null;
